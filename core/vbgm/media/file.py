"""A picture as a file, or as the frames of a host's edit."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vbgm.cue.analysis import Analysis, Shot
from vbgm.cue.checks import check_analysis
from vbgm.support.errors import InputError, check_range


@dataclass(frozen=True)
class MediaFile:
    """A file, and what to call it in messages."""

    path: Path
    name: str
    audio_tracks: tuple[int, ...] = ()
    """The tracks to listen to and mix, from 1. By default, all."""
    cached: bool = False
    """Whether its analysis may be kept in the user's cache, until the file is next changed."""
    content_id: str | None = None
    """A digest of all its bytes. With one, its analysis is kept for any copy of them."""
    edit: "HostEdit | None" = None
    """The timeline that it is a render of."""

    @classmethod
    def at(cls, path: Path) -> "MediaFile":
        """A file of the user's own, that is called by its path."""
        return cls(path, str(path), cached=True)


@dataclass(frozen=True)
class HostEdit:
    """What a host, or a timeline's file, tells of an edit."""

    duration_seconds: float
    frame_rate: float
    cut_seconds: tuple[float, ...] = ()
    dissolve_seconds: tuple[float, ...] = ()
    timecode: str | None = None
    shots: tuple[Shot, ...] = ()

    def __post_init__(self) -> None:
        check_analysis(Analysis(self.duration_seconds, shots=self.shots))
        check_range("the timeline's frame rate", self.frame_rate, 0.01, 100_000)

    def check_frame(self, seconds: float, latest_seconds: float | None) -> None:
        """Refuse a frame that cannot follow the latest one."""
        if not 0 <= seconds < self.duration_seconds:
            raise InputError(f"the frame at {seconds} s is outside the timeline's duration")
        if latest_seconds is not None and seconds <= latest_seconds:
            raise InputError(f"frames are out of order: {seconds} s comes after {latest_seconds} s")


@dataclass(frozen=True)
class HostFrames:
    """An edit as a host renders it."""

    timeline: HostEdit
    frames: Iterable[tuple[float, bytes]]
    """Each frame's time in seconds, and a JPEG or PNG file's content."""
    sound: MediaFile | None = None
    """Starts with the picture."""
    content_id: str | None = None
    """A digest that stands for all the frames and the sound. With one, their analysis is kept."""
