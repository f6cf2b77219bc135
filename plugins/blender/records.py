# mypy: disable-error-code="misc, valid-type"
"""The list of takes, which is saved with the scene."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import bpy
from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty

from . import strips
from .reading import frame_rate_of
from .takes import cue_of, number_of
from .versions import content_span, content_start, content_trims


class VbgmTake(bpy.types.PropertyGroup):
    """One row of ``scene.vbgm.take_list``."""

    # A data-block, so that Blender mends the path when the .blend is saved somewhere else.
    sound: PointerProperty(type=bpy.types.Sound)
    # The takes of one click, and their revisions, take turns on the same strips.
    family: StringProperty()
    summary: StringProperty()
    start_frame: IntProperty()
    frames: IntProperty()
    whole_range: BoolProperty()
    # JSON: the names of the strips that were selected, `notice.keys_of` the edit, and the locks.
    shots: StringProperty(default="[]")
    keys_of_edit: StringProperty(default="{}")
    locks: StringProperty(default="[]")


_EDGES = ("start_seconds", "end_seconds")
INHERITED = ("family", "start_frame", "frames", "whole_range", "shots", "keys_of_edit")


def cue_of_take(take: Any) -> Path | None:
    """None if the user has deleted its sound from the file."""
    return cue_of(strips.file_of(take.sound)) if take.sound else None


def take_of(scene: Any, strip: Any) -> Any:
    """The row of the take that a strip plays, or None if it has none."""
    cue = strips.cue_of_strip(strip)
    return next((take for take in scene.vbgm.take_list if cue_of_take(take) == cue), None)


def facts_of(scene: Any, strip: Any) -> dict[str, Any]:
    """The `INHERITED` fields for a strip's take, guessed for one that is not in the list."""
    if take := take_of(scene, strip):
        return {name: getattr(take, name) for name in INHERITED}
    return {
        "family": strip.get(strips.FAMILY_TAG) or uuid4().hex,
        "start_frame": round(content_start(strip)),
        "frames": content_span(strip)[1] + sum(content_trims(strip)),
        "whole_range": scene.vbgm.scope == "RANGE",
        "shots": "[]",
        "keys_of_edit": "{}",
    }


def locks_of(scene: Any, strip: Any) -> list[tuple[range, list[str]]]:
    """The locks of the take that a strip plays: their frames, and their parts if not all."""
    take, start, rate = take_of(scene, strip), content_start(strip), frame_rate_of(scene)
    return [
        (range(*(round(start + lock[edge] * rate) for edge in _EDGES)), lock["parts"])
        for lock in (json.loads(take.locks) if take else ())
    ]


def fill(take: Any, fields: dict[str, Any]) -> Any:
    """Set a row's fields, and return it."""
    for name, value in fields.items():
        setattr(take, name, value)
    return take


def unlisted(scene: Any, families: Mapping[Path | None, str]) -> list[dict[str, Any]]:
    """Rows for the takes that are only in the edit: added by hand, or by an older vbgm.

    `families` has those that are settled already, by cue.
    """
    rows = {}
    for strip in filter(strips.is_music, scene.sequence_editor.strips_all):
        if not (take_of(scene, strip) or strips.RESTING_TAG in strip):
            cue, facts = strips.cue_of_strip(strip), facts_of(scene, strip)
            facts["family"] = families.get(cue, facts["family"])
            rows[cue] = facts | {"name": f"Take {number_of(cue)}", "sound": strip.sound}
    return list(rows.values())
