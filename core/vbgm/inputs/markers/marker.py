"""Markers, and the hits and scenes that they ask for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from vbgm.cue.brief import HIT_KINDS, Hit, Scene
from vbgm.cue.marker import COLOURS, Marker
from vbgm.cue.scenes import parse_scene
from vbgm.support.errors import InputError, choose

SCENE = "scene"
KINDS = (*HIT_KINDS, SCENE)
_DIRECTION = re.compile(rf"\s*(?:({'|'.join(HIT_KINDS)})\s*(?::|$)|({SCENE})\s*:)(.*)", re.I | re.S)


@dataclass(frozen=True)
class Markers:
    """What a file holds."""

    format_name: str
    markers: tuple[Marker, ...]
    left_out: tuple[str, ...] = ()
    """Lines that were taken for no marker though they hold a number, each in a few words."""

    def summary(self) -> str:
        """Which format was read, and how many hits and scenes it gave."""
        notes = f"; left out {', '.join(self.left_out)}" * bool(self.left_out)
        return f"Read {counted(*hits_and_scenes(self.markers))} ({self.format_name}){notes}"


def counted(hits: Sequence[Hit], scenes: Sequence[Scene]) -> str:
    """Such as ``3 hits and 1 scene``."""
    nouns = (("hit", len(hits)), ("scene", len(scenes)))
    return " and ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in nouns if count)


def of_colour(markers: Sequence[Marker], choice: str | None) -> list[Marker]:
    """The markers that one of `MARKER_CHOICES` takes.

    Where none has that very colour, those of a shade of it will do, as magenta does for pink.
    """
    if choice in (None, "all"):
        return list(markers)
    shade = COLOURS.get(choice or "", "none")
    exact = [marker for marker in markers if marker.colour == choice]
    return exact or [marker for marker in markers if COLOURS.get(marker.colour) == shade]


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
