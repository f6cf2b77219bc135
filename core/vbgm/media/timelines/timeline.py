"""A timeline in any format, with its nested sequences laid flat. Times count from its start."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vbgm.cue.marker import Marker
from vbgm.support.arrays import Floats
from vbgm.support.timecode import stated_frame

Corners = tuple[tuple[float, float], ...]
"""Seconds and a value, in order. The value runs straight from each to the next."""

Size = tuple[int, int]
"""Width and height, upright and in square pixels."""

Locations = tuple[str, ...]
"""Paths or URLs as the timeline has them: that of the original, and then that of any proxy."""

# A clip whose level is under this is not what the picture mainly shows.
SHOWN_LEVEL = 0.5


class Framing(NamedTuple):
    """How a picture lies in the frame. At these defaults, all of it just fits."""

    zoom: float = 1.0
    right: float = 0.0
    down: float = 0.0
    """The shift of its centre, as shares of the frame's width and height."""

    def inside(self, outer: "Framing") -> "Framing":
        """Where it lies once its own frame has been placed."""
        zoom, right, down = outer
        return Framing(zoom * self.zoom, right + zoom * self.right, down + zoom * self.down)


class Clip(NamedTuple):
    """A picture or a sound at one speed. With no media and no colour, vbgm cannot show it."""

    name: str = ""
    media: Locations = ()
    colour: tuple[int, int, int] | None = None
    start_seconds: float = -inf
    end_seconds: float = inf
    handle_seconds: tuple[float, float] = (0.0, 0.0)
    """How much of its head and tail lies beyond its edit points, under a transition."""
    offset_seconds: float = 0.0
    """The time in its media that would play at second 0."""
    speed: float = 1.0
    levels: Corners = ()
    """Its opacity, or its gain as a factor. With none, 1."""
    framing: Framing = Framing()
    track: int = 0
    channels: tuple[int, ...] = ()
    """Of a sound, from 0 and through all the file's streams. With none, what a player plays."""
    stream: int | None = None
    """Or else the index of the stream."""

    def source_seconds(self, seconds: float) -> float:
        """The time in its media that plays at a time on the timeline."""
        return self.offset_seconds + self.speed * seconds

    def levels_at(self, seconds: Floats) -> Floats:
        """Its level at these times."""
        return np.asarray(np.interp(seconds, *np.array(self.levels or [(0.0, 1.0)]).T))

    def frames(self, rate: Fraction) -> range:
        """The frames on which it plays."""
        return range(*(round(at * float(rate)) for at in (self.start_seconds, self.end_seconds)))

    def without_handles(self) -> "Clip":
        """From edit point to edit point."""
        head, tail = self.handle_seconds
        start, end = self.start_seconds + head, self.end_seconds - tail
        return self._replace(start_seconds=start, end_seconds=end, handle_seconds=(0.0, 0.0))


@dataclass(frozen=True)
class Source:
    """A clip's file, as it was found."""

    path: Path
    seconds: float
    size: Size | None = None
    """None if it has no picture."""
    frame_rate: float = 0.0
    """0 for a still."""
    timecode: str | None = None
    channels: int = 0
    has_alpha: bool = False
    solid: bool = True
    """False if much of it can be seen through, as a logo can."""
    undecoded_picture: bool = False

    @property
    def is_still(self) -> bool:
        """It is one picture, with no time of its own."""
        return bool(self.size and not self.frame_rate)


@dataclass(frozen=True)
class Document:
    """The file that a timeline was read from."""

    path: Path
    format: str
    """One of `TIMELINE_FORMATS`."""
    content: bytes = field(repr=False)
    number: int = 0
    """Which of its timelines, from 0."""


@dataclass(frozen=True)
class Timeline:
    """All of an edit that plays, but for the music and markers that vbgm put in it."""

    name: str
    frame_rate: Fraction
    frames: int
    timecode: str | None
    """Of its first frame."""
    size: Size | None
    pictures: tuple[Clip, ...]
    """From the bottom up."""
    sounds: tuple[Clip, ...]
    markers: tuple[Marker, ...] = ()
    markers_on_music: tuple[Marker, ...] = ()
    """Those of the `markers` that the editor put on vbgm's clips, which are to be replaced."""
    unshown: tuple[str, ...] = ()
    """The names of its titles, effects and the like."""
    locations: frozenset[str] = frozenset()
    """Of every file that it names, whether that plays or not."""
    document: Document | None = None
    sources: Mapping[Locations, Source] = field(default_factory=dict)
    """The files of its clips, once they have been looked for."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """And where each of its `locations` was found, if it was."""

    @property
    def duration_seconds(self) -> float:
        """Its length."""
        return round(float(self.frames / self.frame_rate), 6)

    @property
    def start_frame(self) -> int:
        """Its timecode, as a count of frames."""
        return stated_frame(self.timecode, self.frame_rate)

    @property
    def frame_size(self) -> Size:
        """A timeline that states none is taken to be like the footage that it shows for longest."""
        shown: dict[Size, float] = {(1920, 1080): 0.0}
        for clip in () if self.size else self.pictures:
            if (source := self.sources.get(clip.media)) and source.size and source.solid:
                seconds = clip.end_seconds - clip.start_seconds
                shown[source.size] = shown.get(source.size, 0.0) + seconds
        return self.size or max(shown, key=shown.__getitem__)
