"""Markers, and the hits and scenes that they ask for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from vbgm.cue.brief import HIT_KINDS, Hit, Scene
from vbgm.cue.scenes import parse_scene
from vbgm.support.errors import InputError, choose

SCENE = "scene"
KINDS = (*HIT_KINDS, SCENE)
_DIRECTION = re.compile(rf"\s*(?:({'|'.join(HIT_KINDS)})\s*(?::|$)|({SCENE})\s*:)(.*)", re.I | re.S)


@dataclass(frozen=True)
class Marker:
    """A moment, or with an end a region, in seconds from the picture's first frame."""

    seconds: float
    name: str = ""
    end_seconds: float | None = None
    kind: str | None = None
    """One of `KINDS`, where the file states it apart from the name."""


@dataclass(frozen=True)
class Markers:
    """What a file holds."""

    format_name: str
    markers: tuple[Marker, ...]
    left_out: tuple[str, ...] = ()
    """Lines that were taken for no marker though they hold a number, each in a few words."""

    def summary(self) -> str:
        """Which format was read, and how many hits and scenes it gave."""
        hits, scenes = hits_and_scenes(self.markers)
        counts = [
            f"{len(found)} {noun}{'s' * (len(found) != 1)}"
            for noun, found in (("hit", hits), ("scene", scenes))
            if found
        ]
        notes = f"; left out {', '.join(self.left_out)}" * bool(self.left_out)
        return f"Read {' and '.join(counts)} ({self.format_name}){notes}"


def hits_and_scenes(markers: Iterable[Marker]) -> tuple[tuple[Hit, ...], tuple[Scene, ...]]:
    """A name such as ``stop``, ``end: logo`` or ``scene: sad, piano`` gives a marker its kind."""
    hits, scenes = [], []
    for marker in markers:
        kind, name = kind_and_name(marker.name, marker.kind)
        if kind != SCENE:
            hits.append(Hit(marker.seconds, kind, name))
            continue
        try:
            # A region may start in the leader.
            if marker.end_seconds is None or marker.end_seconds > 0:
                scenes.append(parse_scene(name, max(marker.seconds, 0.0), marker.end_seconds))
        except InputError as error:
            raise InputError(f"the scene marker at {marker.seconds:.2f} s: {error}") from error
    return tuple(hits), tuple(scenes)


def kind_and_name(name: str, kind: str | None = None) -> tuple[str, str]:
    """The kind that is stated, or else named, and the rest of the name."""
    stated = choose("kind of hit", kind, KINDS) if kind else None
    found = _DIRECTION.fullmatch(name)
    named = (found[1] or found[2]).lower() if found else None
    if found and named and stated in (None, named):
        return named, found[3].strip()
    return stated or "accent", name.strip()


def telling_name(*texts: str | None) -> str:
    """Of a marker's name and its notes, the first that gives a kind, or else the first."""
    written = [text.strip() for text in texts if text and text.strip()]
    return next(filter(_DIRECTION.fullmatch, written), written[0] if written else "")
