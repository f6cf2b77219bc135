"""A bar's plan: what training reads off a song, and what spotting writes for a picture."""

from dataclasses import dataclass, replace
from enum import IntEnum

from vbgm.cue.parts import role_of
from vbgm.music.chords import Chord
from vbgm.music.metre import COMMON_TIME, METRES, TICKS_PER_BAR

# Accents weigh at least this much when they mark a cut gently, when they strike one, and when they
# mark a major hit.
SOFT_WEIGHT = 0.3
CUT_WEIGHT = 0.4
MAJOR_WEIGHT = 0.75
# Between its chords, calm music only touches a cut: one light note, unless it has a note there.
TOUCH_WEIGHT = 0.12
# The median bar of a song has a note on every eighth.
USUAL_DENSITY = 8
# A build keeps within this many ticks of its planned density, or a steady groove would flatten it.
BUILD_SLACK = 1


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

    @property
    def is_touch(self) -> bool:
        """Any part's note will do for it."""
        return self.weight == TOUCH_WEIGHT and self.strength == 1


class Closeness(IntEnum):
    """How closely a part follows an earlier bar. "Half" is a Jaccard overlap of 0.5 or more."""

    OPEN = 0
    """It is left to the model."""
    FREE = 1
    LOOSE = 2
    """Half of its onsets are the same."""
    VARIED = 3
    """Half of its notes are."""
    SAME_RHYTHM = 4
    NEARLY = 5
    """The same rhythm, and half of the notes."""
    EXACT = 6


@dataclass(frozen=True)
class PartPlan:
    """What one part does in a bar."""

    name: str
    density: int = 0
    """The number of ticks on which it starts a note; 0 leaves that to the model."""
    source: int | None = None
    """The index of the earlier bar that it follows."""
    closeness: int = Closeness.OPEN


@dataclass(frozen=True)
class BarPlan:
    """Everything that is decided about a bar before its notes are."""

    ticks: int
    density: int
    """The number of ticks on which any part starts a note."""
    chords: tuple[int, ...]
    """The nearest triad to the harmony of each half of a full bar, in the home key."""
    parts: tuple[str, ...]
    """The model's parts, or none in a silence. A piano alone plays several of them."""
    starts_section: bool = False
    reprise: int | None = None
    """The index of an earlier bar that this one brings back."""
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
    tune_bars: tuple[int, ...] = ()
    """The bar of the user's tune that is played here, and its pickup if that is here too."""
    part_plans: tuple[PartPlan, ...] = ()
    users_chords: bool = False
    """The user gave its chords, for some bars alone."""
    tune_edited: bool = False
    """The user changed notes of the tune here, or in the theme that it is taken from."""
    taken: int | None = None
    """The index of the bar of the brief's theme whose tune is played here."""

    def __post_init__(self) -> None:
        if not self.harmony:
            object.__setattr__(self, "harmony", tuple(map(Chord.of_triad, self.chords)))
        object.__setattr__(self, "chords", tuple(chord.triad for chord in self.harmony))

    @property
    def chord_ticks(self) -> tuple[int, ...]:
        """The ticks on which a chord begins."""
        changes = self.harmony[0] != self.harmony_at(self.ticks - 1)
        return (0, METRES[self.metre].second_chord_tick) if changes else (0,)

    def plan_of(self, part: str) -> PartPlan:
        """A part's own plan. With none, it follows `reprise` as the whole bar does."""
        for each in self.part_plans:
            if each.name == part:
                return each
        return PartPlan(part, source=self.reprise)

    def with_part(self, own: PartPlan) -> "BarPlan":
        """The plan, with `own` in place of that part's."""
        others = (each for each in self.part_plans if each.name != own.name)
        return replace(self, part_plans=(*others, own))

    def has(self, role: str) -> bool:
        """Whether a part with that role, such as ``lead``, plays in this bar."""
        return role in map(role_of, self.parts)

    def chord_at(self, tick: int) -> int:
        """The triad that governs a tick of this bar."""
        return self.chords[tick >= METRES[self.metre].second_chord_tick]

    def harmony_at(self, tick: int) -> Chord:
        """The chord, in full, that governs a tick of this bar."""
        return self.harmony[tick >= METRES[self.metre].second_chord_tick]


def density_slack(control: float) -> int:
    """How many ticks a bar's density may be from the picture's: 3 at the default control degree."""
    return round(float(TICKS_PER_BAR * (1 - control) ** 1.5))


def densest(density: int, slack: int) -> int:
    """The most ticks that a bar may fill. A calm one has less slack, or it would not stay calm."""
    return density + min(slack, round(slack * density / USUAL_DENSITY))


def thinnest(density: int, slack: int) -> int:
    """The fewest ticks that a bar may fill. Half of a calm one's few notes would leave holes."""
    return density - min(slack, density // 3)
