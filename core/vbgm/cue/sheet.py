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

    @property
    def closing_seconds(self) -> float | None:
        """When the closing chord is struck. A loop has none."""
        if not self.bars[-1].final:
            return None
        asked = (a.exact_seconds for a in self.bars[-1].accents if a.exact_seconds is not None)
        return next(asked, self.tempo_map.bar_seconds[-2])
