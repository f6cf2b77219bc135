"""What the picture does, in seconds, with no music in it."""

from dataclasses import dataclass, field

import numpy as np

# Motion only ever sets the density of whole bars.
MOTION_RATE_HZ = 5


@dataclass(frozen=True)
class VisualBeat:
    """A peak of motion saliency, which is in frame heights a second."""

    seconds: float
    saliency: float


@dataclass(frozen=True)
class Cut:
    """A new shot's first frame, or the middle of a dissolve or fade."""

    seconds: float
    contrast: float
    """How much the look changes, 0 to 1."""
    gradual: bool = False


@dataclass(frozen=True)
class Look:
    """How the picture looks from a moment until the next look. The values are as in `Analysis`."""

    seconds: float
    brightness: float
    colourfulness: float
    warmth: float


@dataclass(frozen=True)
class Speech:
    """A stretch of talking in the video's own sound."""

    start_seconds: float
    end_seconds: float
    level_db: float


@dataclass(frozen=True)
class Sighting:
    """What the picture shows from a moment until the next sighting."""

    seconds: float
    subjects: tuple[str, ...]
    """The likeliest of those in ``styles/subjects.toml``, in order."""
    shares: tuple[float, ...]
    """How likely each is. What is missing from 1 is shared among all the others."""


@dataclass(frozen=True)
class Shot:
    """A stretch of a timeline that shows one clip, by which it is known in the next version."""

    start_seconds: float
    end_seconds: float
    source: str
    """A digest of the name of the clip's file."""
    folder: str
    """And of its folder's, since a camera gives the same names on each of its cards."""
    source_seconds: float
    """The time in that file at which the shot starts."""
    speed: float


@dataclass(frozen=True)
class Analysis:
    """With a duration alone, it stands for music with no picture."""

    duration_seconds: float
    frame_rate: float = 0.0
    motion: tuple[float, ...] = ()
    """Frame heights a second, at `MOTION_RATE_HZ`."""
    visual_beats: tuple[VisualBeat, ...] = ()
    cuts: tuple[Cut, ...] = ()
    brightness: float = 0.0
    colourfulness: float = 0.0
    warmth: float = 0.0
    speech: tuple[Speech, ...] = ()
    timecode: str | None = None
    """Of the first frame, if the video states one."""
    looks: tuple[Look, ...] = ()
    """One from the start of each shot."""
    fingerprint: bytes = field(default=b"", repr=False)
    """What the picture shows from moment to moment; see `vbgm.cue.fingerprint`."""
    detail: bytes = field(default=b"", repr=False)
    """The same, with enough of it to know a part of the frame by; see `vbgm.cue.detail`."""
    sightings: tuple[Sighting, ...] = field(default=(), compare=False)
    """None unless the picture was looked at for its subject. It is the same picture either way."""
    shots: tuple[Shot, ...] = field(default=(), repr=False)
    """End to end. None unless the picture is a timeline's."""

    @property
    def hard_cut_seconds(self) -> list[float]:
        """The times of the cuts that are not gradual."""
        return [cut.seconds for cut in self.cuts if not cut.gradual]

    def mean_motion(self, start_seconds: float, end_seconds: float) -> float:
        """The motion speed of a stretch (equation 5 of the CMT paper); 0 with no picture."""
        first = min(max(int(start_seconds * MOTION_RATE_HZ), 0), len(self.motion) - 1)
        values = self.motion[first : max(round(end_seconds * MOTION_RATE_HZ), first + 1)]
        return float(np.mean(values)) if values else 0.0
