"""The cue sheet: the plan that the notes are written to."""

from dataclasses import dataclass

from vbgm.cue.plan import BarPlan
from vbgm.music.harmony import Key
from vbgm.music.tempo import TempoMap

# The genre of a cue that was written to none in particular.
ANY_GENRE = "any"


@dataclass(frozen=True)
class Theme:
    """A chord progression, two chords a bar, in the home key."""

    chords: tuple[int, ...]


@dataclass(frozen=True)
class HitFit:
    """Where the music meets one hit or cut. Bars and beats count from 1."""

    seconds: float
    kind: str
    name: str = ""
    bar: int = 0
    beat: float = 0.0
    late_seconds: float = 0.0
    problem: str = ""
    """Why the music does not mark it; empty when it does."""

    @property
    def detected(self) -> bool:
        """It was found in the picture, not asked for."""
        return self.kind in ("cut", "dissolve")

    @property
    def label(self) -> str:
        """What to call it in a marker."""
        return self.name or self.kind


@dataclass(frozen=True)
class Rest:
    """A silence that the user asked for."""

    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class ScenePlan:
    """A stretch of the music, with all that the brief's scenes and the picture settle about it."""

    start_seconds: float
    end_seconds: float
    genre: str
    mood: str
    key: Key
    instruments: tuple[str, ...]
    intensity: float = 0.5
    gain_db: float = 0.0
    """On top of the whole cue's."""
    silent: bool = False
    build: bool = False
    name: str = ""
    """What the summary and the page call it. Empty where it is just the cue's music."""


@dataclass(frozen=True)
class CueSheet:
    """`bars` has a plan for each bar of the tempo map after its lead-in."""

    genre: str
    mood: str
    key: Key
    instruments: tuple[str, ...]
    tempo_map: TempoMap
    bars: tuple[BarPlan, ...]
    themes: tuple[Theme, ...]
    hits: tuple[HitFit, ...]
    rests: tuple[Rest, ...]
    end_seconds: float
    """When the last sound has gone."""
    scenes: tuple[ScenePlan, ...] = ()
    """End to end, from the music's start. Left out, there is one, like the whole cue."""

    def __post_init__(self) -> None:
        if not self.scenes and self.tempo_map.played_seconds:
            span = (self.tempo_map.played_seconds[0], self.end_seconds)
            whole = ScenePlan(*span, self.genre, self.mood, self.key, self.instruments)
            object.__setattr__(self, "scenes", (whole,))

    def scene_of(self, bar: int) -> ScenePlan:
        """The scene of a played bar, which has the bar's key and genre."""
        return self.scenes[self.bars[bar].scene]

    @property
    def closing_seconds(self) -> float | None:
        """When the closing chord is struck. A loop has none."""
        if not self.bars[-1].final:
            return None
        asked = (a.exact_seconds for a in self.bars[-1].accents if a.exact_seconds is not None)
        return next(asked, self.tempo_map.bar_seconds[-2])
