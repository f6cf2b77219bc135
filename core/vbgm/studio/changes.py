"""What the page asks for, as values of the table of options. It can name no path."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vbgm.cue.brief import Brief, Hit, Scene
from vbgm.cue.options import OPTIONS
from vbgm.cue.scenes import parse_scene, scene_words, span_of, with_ends
from vbgm.inputs.option_values import read_values
from vbgm.models.model import shipped_models
from vbgm.studio.uploads import Uploads
from vbgm.support.errors import InputError, choose

Json = Mapping[str, Any]

FILE_KINDS = ("markers", "theme", "tune", "temp track", "path")
"""The value of such an option is ``{"drop": NAME}``, which stands for an uploaded file."""
# The studio decides where files go and how many takes there are, and plays only its own sound.
_NOT_OFFERED = ("video", "takes", "output", "soundfont", "force", "server")
OFFERED = {option.name: option for option in OPTIONS if option.name not in _NOT_OFFERED}


def values_of(asked: Json, command: str, brief: Brief, uploads: Uploads) -> dict[str, Any]:
    """The ``options`` of a request, with the ``hit`` or the ``scene`` that it moves.

    Each of those two is ``{"was": ..., "now": ...}``. Either may be null, to add or to remove one.
    """
    given = {
        name: _value(name, value, uploads) for name, value in dict(asked.get("options", {})).items()
    }
    if edit := asked.get("hit"):
        given["hit"] = ["auto", *_with_hit(brief, edit.get("was"), edit.get("now"))]
    if edit := asked.get("scene"):
        given["scene"] = ["auto", *_with_scene(brief, edit.get("was"), edit.get("now"))]
    return read_values(given, command)


def _value(name: str, value: Any, uploads: Uploads) -> Any:
    option = OFFERED[choose("option", name, OFFERED)]
    if option.kind in FILE_KINDS and not (option.field and value == "auto"):
        if not isinstance(value, Mapping):
            raise InputError(f"{option.title} takes a file that is dropped on the page")
        return uploads.files_of(value["drop"])[0]
    return choose("model", value, (*shipped_models(), "auto")) if name == "model" else value


def _with_hit(brief: Brief, was: Json | None, now: Json | None) -> list[Hit]:
    hits = list(brief.hits)
    if was:
        old = Hit(was["seconds"], was["kind"], was["name"])
        if old not in hits:
            raise InputError("that hit is not in this take")
        hits.remove(old)
    hits += [Hit(now["seconds"], now["kind"], now["name"])] if now else []
    return sorted(hits, key=lambda hit: hit.seconds)


def _with_scene(brief: Brief, was: Json | None, now: Json | None) -> list[Scene]:
    """Later scenes lie over earlier ones, so one that is moved keeps its place among them."""
    scenes = list(with_ends(brief.scenes))
    place, old = len(scenes), None
    if was:
        known = [(*span_of(scene), scene_words(scene)) for scene in scenes]
        if (wanted := (was["start"], was["end"], was["words"])) not in known:
            raise InputError("that scene is not in this take")
        old = scenes.pop(place := known.index(wanted))
    if now and old and now["words"] == scene_words(old):
        # It is the user's own from now on, so the next reading of the markers leaves it alone.
        span = {"start_seconds": now["start"], "end_seconds": now["end"]}
        scenes.insert(place, replace(old, **span, from_marker=False, from_timeline=False))
    elif now:
        scenes.insert(place, parse_scene(now["words"], now["start"], now["end"]))
    return scenes
