"""A piece of work, the same whether it runs in this process or on a server."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.placed import Placed
from vbgm.cue.score import Cue
from vbgm.media.file import HostFrames, MediaFile
from vbgm.media.timelines.names import TIMELINE_FORMATS
from vbgm.media.timelines.timeline import Timeline
from vbgm.support.errors import InputError, check_range, choose
from vbgm.support.limits import MAX_TAKES
from vbgm.support.progress import Progress

FORMATS = (
    *("mid", "wav", "video", "png", "musicxml", "stems", "ogg", "flac"),
    *("layers", "package", "cuesheet"),
    *TIMELINE_FORMATS,
)
BIT_DEPTHS = (16, 24)
# What music with no video is called.
UNTITLED = "music"

Picture = MediaFile | Timeline | HostFrames | Analysis
"""A video, an editor's timeline, a host's frames, or what an earlier look at one found."""


@dataclass(frozen=True)
class Job:
    """With a brief, score a picture. With a cue, export it. With both, revise the cue."""

    brief: Brief | None = None
    picture: Picture | None = None
    cue: Cue | None = None
    formats: tuple[str, ...] = ()
    takes: int = 1
    bars: tuple[int, ...] = ()
    """To compose again, counting from 1 as the fit report does."""
    parts: tuple[str, ...] = ()
    soundfont: Path | None = None
    placed: Placed = field(default_factory=Placed)
    title: str = UNTITLED
    """What the cue sheet calls the music."""
    cached: bool = False
    """Its sound may be kept in the user's cache. This is not sent to a server, which keeps none."""
    bit_depth: int = 16
    timeline: Timeline | None = None
    """The one to write back, whether the picture is that or its render. Nor is this sent."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "formats", known_formats(self.formats))
        check_range("the number of takes", self.takes, 1, MAX_TAKES)
        if self.bit_depth not in BIT_DEPTHS:
            raise InputError(f"the bit depth must be 16 or 24, not {self.bit_depth}")
        if self.cue is None and (self.brief is None or self.picture is None):
            raise InputError("there is nothing to score: give a video, frames, a duration or a cue")
        if "video" in self.formats and not isinstance(self.picture, MediaFile):
            raise InputError("the format video needs the video file, or a render of the timeline")
        if "layers" in self.formats and self.cue is None and self.brief is not None:
            object.__setattr__(self, "brief", replace(self.brief, loop=True))
        elif "layers" in self.formats and self.cue and not (self.brief or self.cue.brief).loop:
            raise InputError("the format layers needs a loop; make one with vbgm revise --loop")


@dataclass(frozen=True)
class Take:
    """One result: its files, by their suffix, and what to tell the user."""

    files: dict[str, Path]
    summary: str
    cue: Cue | None = None
    """What its cue file holds, if that is its only file and it was composed on this machine."""


class Engine(Protocol):
    """What does the work: the `vbgm.pipeline` module, or a `vbgm.client.Client`."""

    def analyse(self, picture: Picture, progress: Progress, *, sight: bool = True) -> Analysis:
        """Find a picture's rhythm, and with `sight` what it shows."""

    def run(self, job: Job, folder: Path, progress: Progress) -> Iterator[Take]:
        """Do a job, writing each take's files somewhere under an empty `folder`."""


def known_formats(names: Iterable[str]) -> tuple[str, ...]:
    """Check the names of output formats."""
    return tuple(choose("format", name, FORMATS) for name in names)


def default_formats(picture: Picture | None, timeline: Timeline | None = None) -> tuple[str, ...]:
    """What is written unless the user says otherwise."""
    own = [timeline.document.format] if timeline and timeline.document else []
    return ("mid", "wav", "png", *(["video"] if isinstance(picture, MediaFile) else []), *own)
