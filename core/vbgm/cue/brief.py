"""What the user asks for."""

import re
from dataclasses import dataclass

from vbgm.cue.material import TempTrack, Tune
from vbgm.cue.rhythm import Rhythm, Speech
from vbgm.errors import InputError, LimitError, check_range, choose
from vbgm.limits import MAX_BARS, MAX_DURATION_SECONDS, MAX_HITS, MAX_SCENES
from vbgm.music.chords import parse_chart
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES

HIT_KINDS = ("accent", "section", "stop", "end")
TEMPO_LIMITS_BPM = (40, 240)
GAIN_LIMITS_DB = (-60, 12)
UNDER_SPEECH_LIMITS_DB = (0, 40)
MAX_SEED = 2**32 - 1
# Seeds that are drawn for the user are short enough to type again.
DRAWN_SEEDS = 100_000
# No picture is so long, so a scene that ends here lasts to the end of any.
A_DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Hit:
    """A moment that the music must mark."""

    seconds: float
    kind: str = "accent"
    name: str = ""

    def __post_init__(self) -> None:
        check_range("a hit's time", self.seconds, -A_DAY_SECONDS, A_DAY_SECONDS)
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
    from_marker: bool = False
    """It was read from a marker, so the next reading of the markers replaces it."""

    def __post_init__(self) -> None:
        check_range("a scene's start", self.start_seconds, -A_DAY_SECONDS, A_DAY_SECONDS)
        check_range("a scene's end", self.end_seconds, -A_DAY_SECONDS, A_DAY_SECONDS)
        if self.end_seconds is not None and self.end_seconds <= self.start_seconds:
            raise InputError("a scene's end must come after its start")
        _check_music(self)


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
        _check_music(self)
        check_range("control", self.control, 0, 1)
        check_range("start", self.start_seconds, 0, MAX_DURATION_SECONDS)
        check_range("end", self.end_seconds, 0, A_DAY_SECONDS)
        check_range("seed", self.seed, 0, MAX_SEED)
        check_range("swing", self.swing, 0, 1)
        check_range("the level under speech", self.under_speech_db, *UNDER_SPEECH_LIMITS_DB)
        check_range("the number of bars", self.bar_count, 1, MAX_BARS)
        for track in self.audio_tracks:
            check_range("an audio track's number", track, 1, 1000)
        for bpm in self.tempo_range_bpm:
            check_range("tempo", bpm, *TEMPO_LIMITS_BPM)
        if self.tempo_range_bpm and (
            len(self.tempo_range_bpm) != 2 or self.tempo_range_bpm[0] > self.tempo_range_bpm[1]
        ):
            raise InputError("a range of tempos is the slowest, then the fastest, as in 112-124")
        if self.end_seconds is not None and self.end_seconds <= self.start_seconds:
            raise InputError("the end must come after the start")
        if len(self.hits) > MAX_HITS:
            raise LimitError(f"{len(self.hits)} hit points are past the limit of {MAX_HITS}")
        if max(len(self.scenes), len(self.locks)) > MAX_SCENES:
            raise LimitError(f"there are over {MAX_SCENES} scenes or locks, the limit")
        if self.metre is not None:
            object.__setattr__(self, "metre", choose("metre", self.metre, METRES))
        if self.chords is not None:
            parse_chart(self.chords)

    @property
    def minds_speech(self) -> bool:
        """Whether the music makes room for dialogue. Replaced sound has none."""
        return self.duck and not self.replace_audio

    def minded_speech(self, rhythm: Rhythm) -> tuple[Speech, ...]:
        """The picture's speech if the music makes room for it, and otherwise none."""
        return rhythm.speech if self.minds_speech else ()

    def sound_of(self, part: str) -> str | None:
        """The sound that the user chose for a part."""
        return dict(each.partition("=")[::2] for each in self.sounds).get(part)


def _check_music(directions: Brief | Scene) -> None:
    check_range("tempo", directions.tempo_bpm, *TEMPO_LIMITS_BPM)
    check_range("intensity", directions.intensity, 0, 1)
    check_range("gain", directions.gain_db, *GAIN_LIMITS_DB)
    if directions.key is not None:
        Key.parse(directions.key)
