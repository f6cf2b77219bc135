"""Strips as plain values, and the cuts that they make. Nothing here needs Blender."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

PICTURES = {"MOVIE", "IMAGE", "SCENE", "MOVIECLIP", "MASK", "COLOR", "MULTICAM", "TEXT"}
_TRANSITIONS = {"CROSS", "GAMMA_CROSS", "WIPE"}
_COVERING_BLENDS = {"REPLACE", "CROSS", "ALPHA_OVER"}
_GAPS = (
    *("crop.min_x", "crop.max_x", "crop.min_y", "crop.max_y"),
    *("transform.offset_x", "transform.offset_y"),
)

Size = tuple[int, int]


def digest(*values: object) -> str:
    """A short name for some plain values."""
    return sha256(repr(values).encode()).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Clip:
    """A strip. Lists of clips run from the top channel down."""

    name: str
    kind: str
    span: range
    start: float = 0.0
    length: int = 0
    """With `start`, the frames of its content, wherever its handles are."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """All that decides how it looks or sounds and is not animated, by Blender's data paths."""
    curves: Mapping[str, Callable[[int], float]] = field(default_factory=dict)
    """The rest, as functions of the frame."""
    inputs: tuple["Clip", ...] = ()
    """Those of an effect, then the strips that mask it."""
    children: tuple["Clip", ...] = ()
    files: tuple[Path, ...] = ()
    size: Size = (0, 0)
    """Of a movie or image, in pixels."""
    versions: tuple[str, ...] = ()
    """They change when something does that it shows but does not describe, such as a 3D scene."""

    @cached_property
    def identity(self) -> str:
        """The same for strips that show the same thing, wherever they are."""
        return digest(self.kind, sorted(self.settings.items()))

    def value(self, path: str, frame: int, default: Any = 0) -> Any:
        """A setting on a frame."""
        curve = self.curves.get(path)
        return curve(frame) if curve else self.settings.get(path, default)

    def plays(self, frame: int) -> bool:
        """Whether it is on a frame, and not muted there."""
        return frame in self.span and not self.value("mute", frame)

    def family(self) -> Iterator["Clip"]:
        """Itself, and every clip that it is made of."""
        yield self
        for each in (*self.inputs, *self.children):
            yield from each.family()

    def is_solid(self, frame: int) -> bool:
        """Whether it is centred, and nothing shows through it where it lies."""
        masked = any(path.endswith("].type") and v == "MASK" for path, v in self.settings.items())
        covers = self.settings.get("blend_type") in _COVERING_BLENDS
        return covers and not masked and not any(self.value(path, frame) for path in _GAPS)

    def scale(self, frame: int) -> tuple[float, float]:
        """Across and down."""
        return self.value("transform.scale_x", frame, 1), self.value("transform.scale_y", frame, 1)

    def shares(self, frame: int, resolution: Size) -> list[float]:
        """How much of the frame's width and of its height a movie or image spans."""
        return [
            n * by / of for n, by, of in zip(self.size, self.scale(frame), resolution, strict=True)
        ]


@dataclass(frozen=True)
class Layer:
    """A clip's part in the picture on one frame."""

    name: str
    title: bool = False
    hides_below: bool = False


def cut_frames(clips: Sequence[Clip], span: range, resolution: Size) -> list[int]:
    """The strip boundaries that change the shot."""
    spans = (each.span for clip in clips for each in clip.family())
    edges = {edge for each in spans for edge in (each.start, each.stop) if edge in span[1:]}
    return [
        frame
        for frame in sorted(edges)
        if _shot(_layers(clips, frame - 1, resolution)) != _shot(_layers(clips, frame, resolution))
    ]


def _shot(layers: Iterable[Layer]) -> set[str]:
    """A title is a shot only with no picture under it, or every subtitle would be a cut."""
    pictures: set[str] = set()
    titles: set[str] = set()
    for layer in layers:
        (titles if layer.title else pictures).add(layer.name)
        if layer.hides_below:
            break
    return pictures or titles


def _layers(clips: Sequence[Clip], frame: int, resolution: Size) -> Iterator[Layer]:
    """What makes the picture on a frame, from the top.

    A clip counts once it is half faded in, and a transition is the shot that it is nearer to.
    That way neither end of a fade or dissolve is a cut.
    """
    playing = [clip for clip in clips if clip.plays(frame)]
    transitions = [clip for clip in playing if clip.kind in _TRANSITIONS]
    mixed = {source.name for each in transitions for source in each.inputs[:2]}
    for clip in playing:
        if clip.name not in mixed:
            yield from _layers_of(clip, frame, resolution)


def _layers_of(clip: Clip, frame: int, resolution: Size) -> Iterator[Layer]:
    if clip.value("blend_alpha", frame, 1) < 0.5:
        return
    if clip.kind in _TRANSITIONS:
        source = clip.inputs[frame - clip.span.start >= len(clip.span) / 2]
        nearest = min(max(frame, source.span.start), source.span.stop - 1)
        yield from _layers_of(source, nearest, resolution)
    elif clip.kind == "META":
        solid = clip.is_solid(frame) and min(clip.scale(frame)) >= 1
        for layer in _layers(clip.children, frame, resolution):
            yield Layer(layer.name, layer.title, layer.hides_below and solid)
    elif clip.kind in PICTURES:
        hides = clip.is_solid(frame) and _fills(clip, frame, resolution)
        yield Layer(clip.name, clip.kind == "TEXT", hides)


def _fills(clip: Clip, frame: int, resolution: Size) -> bool:
    """Whether it reaches across the frame. Of images, only a JPEG is sure to have no holes."""
    if clip.kind == "COLOR":
        return min(clip.scale(frame)) >= 1
    if clip.kind == "IMAGE" and clip.files[0].suffix.lower() not in (".jpg", ".jpeg"):
        return False
    return max(clip.shares(frame, resolution)) > 0.99
