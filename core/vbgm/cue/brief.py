"""What the user asks for."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vbgm.cue.analysis import Analysis, Speech
from vbgm.cue.levels import PartLevel
from vbgm.cue.marker import MARKER_CHOICES
from vbgm.cue.prompt import NO_PROMPT, Prompt
from vbgm.cue.taken_theme import TakenTheme
from vbgm.cue.temp_track import TempTrack
from vbgm.cue.tune import Tune
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES
from vbgm.support.errors import InputError, LimitError, check_range, choose
from vbgm.support.limits import MAX_BARS, MAX_DURATION_SECONDS, MAX_HITS, MAX_SCENES, MAX_TAKES

HIT_KINDS = ("accent", "section", "stop", "end")
ENDINGS = ("ring", "button", "tag", "slowing", "fade")
TEMPO_LIMITS_BPM = (40, 240)
GAIN_LIMITS_DB = (-60, 12)
UNDER_SPEECH_LIMITS_DB = (0, 40)
MAX_SEED = 2**32 - 1
# Seeds that are drawn for the user are short enough to type again.
DRAWN_SEEDS = 100_000
# No picture is so long, so a scene that ends here lasts to the end of any.
A_DAY_SECONDS = 24 * 3600

DEFAULTS = {
    "control": 0.7,
    "intensity": 0.5,
    "start_seconds": 0.0,
    "loop": False,
    "duck": True,
    "replace_audio": False,
    "gain_db": 0.0,
    "model": "band",
    "under_speech_db": 14.0,
    "sight": True,
}
"""What these fields of a brief hold while they are open. The others hold None, or nothing."""

_OPEN: Any = object()


@dataclass(frozen=True)
class Hit:
    """A moment that the music must mark."""

    seconds: float
    kind: str = "accent"
    name: str = ""
    from_timeline: bool = field(default=False, compare=False)
    """It is a marker of the timeline that was scored, so the next version's markers replace it."""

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
    key: Key | None = None
    tempo_bpm: float | None = None
    silent: bool = False
    build: bool = False
    from_marker: bool = False
    """It was read from a marker, so the next reading of the markers replaces it."""
    prompt: Prompt | None = None
    """Words for what has no field here, such as ``no drums``. It may be given as text."""
    from_timeline: bool = False
    """As for a `Hit`."""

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


class PartSound(NamedTuple):
    """The sound that the user chose for a part."""

    part: str
    sound: str

    def __str__(self) -> str:
        return f"{self.part}={self.sound}"


@dataclass(frozen=True)
class Brief:
    """What the user gave, parsed. What they left open is chosen from the picture.

    ``proto/`` describes each field. A key, chords, a prompt and a part's sound may be text.
    """

    genre: str | None = None
    instruments: tuple[str, ...] = ()
    mood: str | None = None
    key: Key | None = None
    tempo_bpm: float | None = None
    control: float = _OPEN
    intensity: float = _OPEN
    hits: tuple[Hit, ...] = ()
    start_seconds: float = _OPEN
    end_seconds: float | None = None
    seed: int | None = None
    loop: bool = _OPEN
    duck: bool = _OPEN
    replace_audio: bool = _OPEN
    gain_db: float = _OPEN
    model: str = _OPEN
    start_timecode: str | None = None
    scenes: tuple[Scene, ...] = ()
    locks: tuple[Lock, ...] = ()
    metre: str | None = None
    swing: float | None = None
    tempo_range_bpm: tuple[float, ...] = ()
    sounds: tuple[PartSound, ...] = ()
    under_speech_db: float = _OPEN
    audio_tracks: tuple[int, ...] = ()
    tune: Tune | None = None
    chords: Chart | None = None
    like: TempTrack | None = None
    bar_count: int | None = None
    ending: str | None = None
    open_fields: tuple[str, ...] = field(default=(), compare=False)
    """Those of `DEFAULTS` that nobody chose."""
    prompt: Prompt | None = None
    approach: int | None = None
    sight: bool = _OPEN
    theme: TakenTheme | None = None
    markers: str | None = None
    levels: tuple[PartLevel, ...] = ()

    def __post_init__(self) -> None:
        left_out = {name: value for name, value in DEFAULTS.items() if getattr(self, name) is _OPEN}
        still_open = (
            name
            for name, value in DEFAULTS.items()
            if name in left_out or (name in self.open_fields and getattr(self, name) == value)
        )
        parsed = {
            "open_fields": tuple(still_open),
            "chords": Chart.parse(self.chords) if isinstance(self.chords, str) else self.chords,
            "sounds": tuple(
                PartSound(*each.partition("=")[::2]) if isinstance(each, str) else each
                for each in self.sounds
            ),
        }
        for name, value in (left_out | parsed).items():
            object.__setattr__(self, name, value)
        _check_music(self)
        check_range("control", self.control, 0, 1)
        check_range("start", self.start_seconds, 0, MAX_DURATION_SECONDS)
        check_range("end", self.end_seconds, 0, A_DAY_SECONDS)
        check_range("seed", self.seed, 0, MAX_SEED)
        check_range("the approach", self.approach, 1, MAX_TAKES)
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
        if self.ending is not None:
            object.__setattr__(self, "ending", choose("ending", self.ending, ENDINGS))
        if self.markers is not None:
            chosen = choose("choice of markers", self.markers, MARKER_CHOICES)
            object.__setattr__(self, "markers", chosen)
        if self.metre is not None:
            object.__setattr__(self, "metre", choose("metre", self.metre, METRES))

    def is_open(self, name: str) -> bool:
        """Whether the user left a field to vbgm, rather than gave it, even as its default."""
        return name in self.open_fields or getattr(self, name) in (None, ())

    def with_given(self, **values: Any) -> "Brief":
        """The brief with the user's values for some fields. None opens a field again."""
        blank = {name: getattr(Brief, name) for name, value in values.items() if value is None}
        open_fields = tuple(name for name in self.open_fields if name not in values)
        return replace(self, **(values | blank), open_fields=open_fields)

    @property
    def minds_speech(self) -> bool:
        """Whether the music makes room for dialogue. Replaced sound has none."""
        return self.duck and not self.replace_audio

    @property
    def needs_sight(self) -> bool:
        """Whether what the picture shows has a say: the genre or the mood is left to it."""
        said = self.prompt or NO_PROMPT
        settled = (self.genre or said.genre) and (self.mood or said.mood)
        return self.sight and not (settled or self.theme)

    def minded_speech(self, analysis: Analysis) -> tuple[Speech, ...]:
        """The picture's speech if the music makes room for it, and otherwise none."""
        return analysis.speech if self.minds_speech else ()

    def sound_of(self, part: str) -> str | None:
        """The sound that the user chose for a part."""
        return dict(self.sounds).get(part)


def _check_music(directions: Brief | Scene) -> None:
    check_range("tempo", directions.tempo_bpm, *TEMPO_LIMITS_BPM)
    check_range("intensity", directions.intensity, 0, 1)
    check_range("gain", directions.gain_db, *GAIN_LIMITS_DB)
    if isinstance(directions.key, str):
        object.__setattr__(directions, "key", Key.parse(directions.key))
    if isinstance(text := directions.prompt, str):
        object.__setattr__(directions, "prompt", Prompt.parse(text) if text.strip() else None)
    for bpm in directions.prompt.tempo_range_bpm if directions.prompt else ():
        check_range("the prompt's tempo", bpm, *TEMPO_LIMITS_BPM)
