"""What the user asks for."""

import re
from dataclasses import dataclass

from vbgm.cue.material import TempTrack, Tune
from vbgm.errors import InputError, LimitError, check_range, choose
from vbgm.limits import MAX_DURATION_SECONDS, MAX_HITS
from vbgm.music.harmony import Key

HIT_KINDS = ("accent", "section", "stop", "end")
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Hit:
    """A moment that the music must mark."""

    seconds: float
    kind: str = "accent"
    name: str = ""

    def __post_init__(self) -> None:
        check_range("a hit's time", self.seconds, -24 * 3600, 24 * 3600)
        object.__setattr__(self, "kind", choose("kind of hit", self.kind, HIT_KINDS))
        # A name goes into markers and onto terminals, so it is one line with no control codes.
        object.__setattr__(self, "name", re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", self.name).strip())


@dataclass(frozen=True)
class Scene:
    """A span with directions of its own. What it leaves out is as it is around it."""

    start_seconds: float
    end_seconds: float | None = None
    """None: until the next scene."""
    mood: str | None = None
    genre: str | None = None
    instruments: tuple[str, ...] = ()
    intensity: float | None = None
    gain_db: float | None = None
    key: str | None = None
    tempo_bpm: float | None = None
    silent: bool = False
    build: bool = False


@dataclass(frozen=True)
class Lock:
    """The notes in a span that no revision may change: those of `parts`, or of every part."""

    start_seconds: float
    end_seconds: float
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Brief:
    """Whatever is None or empty is chosen from the picture. ``proto/`` describes each field."""

    genre: str | None = None
    instruments: tuple[str, ...] = ()
    mood: str | None = None
    key: str | None = None
    tempo_bpm: float | None = None
    control: float = 0.7
    intensity: float = 0.5
    hits: tuple[Hit, ...] = ()
    start_seconds: float = 0.0
    end_seconds: float | None = None
    seed: int | None = None
    loop: bool = False
    duck: bool = True
    replace_audio: bool = False
    gain_db: float = 0.0
    model: str = "band"
    start_timecode: str | None = None
    scenes: tuple[Scene, ...] = ()
    locks: tuple[Lock, ...] = ()
    metre: str | None = None
    swing: float | None = None
    tempo_range_bpm: tuple[float, ...] = ()
    sounds: tuple[str, ...] = ()
    under_speech_db: float = 14.0
    audio_tracks: tuple[int, ...] = ()
    tune: Tune | None = None
    chords: str | None = None
    like: TempTrack | None = None
    bar_count: int | None = None

    def __post_init__(self) -> None:
        check_range("tempo", self.tempo_bpm, 40, 240)
        check_range("control", self.control, 0, 1)
        check_range("intensity", self.intensity, 0, 1)
        check_range("start", self.start_seconds, 0, MAX_DURATION_SECONDS)
        check_range("end", self.end_seconds, 0, 24 * 3600)
        check_range("seed", self.seed, 0, MAX_SEED)
        check_range("gain", self.gain_db, -60, 12)
        if self.end_seconds is not None and self.end_seconds <= self.start_seconds:
            raise InputError("the end must come after the start")
        if len(self.hits) > MAX_HITS:
            raise LimitError(f"{len(self.hits)} hit points are past the limit of {MAX_HITS}")
        if self.key is not None:
            Key.parse(self.key)

    @property
    def minds_speech(self) -> bool:
        """Whether the music makes room for dialogue. Replaced sound has none."""
        return self.duck and not self.replace_audio
