"""A bar's plan: what training reads off a song, and what spotting writes for a picture."""

from dataclasses import dataclass

from vbgm.cue.parts import role_of
from vbgm.music.chords import Chord
from vbgm.music.metre import COMMON_TIME, METRES

# Accents weigh at least this much when they mark a cut gently, when they strike one, and when they
# mark a major hit.
SOFT_WEIGHT = 0.3
CUT_WEIGHT = 0.4
MAJOR_WEIGHT = 0.75


@dataclass(frozen=True)
class Accent:
    """A moment of the picture that the music marks."""

    tick: int
    part: str
    strength: int
    """How many notes `part` plays there."""
    weight: float
    """How much it matters, 0 to 1."""
    forced: bool = True
    """False where the control degree leaves it to the model."""
    exact_seconds: float | None = None
    """A user's hit sounds at exactly this time, even off the grid."""


@dataclass(frozen=True)
class Likeness:
    """How closely a bar follows earlier ones, as Jaccard overlaps. None leaves it to the model."""

    lags: tuple[float, ...] = ()
    """Of its notes with those 1, 2, 4 and 8 bars back; all four or none."""
    reprise: float | None = None
    """Of its notes with the bar that it reprises."""
    tune: float | None = None
    """Of its lead alone with the lead of the bar that it reprises."""
    groove: float | None = None
    """Of its rhythm with the bar before."""


@dataclass(frozen=True)
class BarPlan:
    """Everything that is decided about a bar before its notes are."""

    ticks: int
    density: int
    """The number of ticks on which any part starts a note."""
    chords: tuple[int, ...]
    """The nearest triad to the harmony of each half of a full bar, in the home key."""
    parts: tuple[str, ...]
    """The model's parts. An instrument may play several, as a piano alone does. None: silence."""
    starts_section: bool = False
    reprise: int | None = None
    """The index of an earlier bar that this one brings back."""
    likeness: Likeness = Likeness()
    accents: tuple[Accent, ...] = ()
    final: bool = False
    """The bar is the closing chord."""
    dynamics: float = 0.5
    """From 0, very soft, to 1, very loud."""
    theme: int = 0
    theme_bar: int = 0
    harmony: tuple[Chord, ...] = ()
    """The two chords in full. If they are given, `chords` follows from them."""
    metre: str = COMMON_TIME
    scene: int = 0
    """An index into the sheet's scenes."""
    restated: tuple[str, ...] = ()
    """The parts that play the `reprise` bar's notes again, moved to this bar's mode."""
    tune_bars: tuple[int, ...] = ()
    """The bar of the user's tune that is played here, and its pickup if that is here too."""

    def __post_init__(self) -> None:
        if not self.harmony:
            object.__setattr__(self, "harmony", tuple(map(Chord.of_triad, self.chords)))
        object.__setattr__(self, "chords", tuple(chord.triad for chord in self.harmony))

    @property
    def chord_ticks(self) -> tuple[int, ...]:
        """The ticks on which a chord begins."""
        changes = self.harmony[0] != self.harmony_at(self.ticks - 1)
        return (0, METRES[self.metre].second_chord_tick) if changes else (0,)

    def has(self, role: str) -> bool:
        """Whether a part with that role, such as ``lead``, plays in this bar."""
        return role in map(role_of, self.parts)

    def chord_at(self, tick: int) -> int:
        """The triad that governs a tick of this bar."""
        return self.chords[tick >= METRES[self.metre].second_chord_tick]

    def harmony_at(self, tick: int) -> Chord:
        """The chord, in full, that governs a tick of this bar."""
        return self.harmony[tick >= METRES[self.metre].second_chord_tick]
