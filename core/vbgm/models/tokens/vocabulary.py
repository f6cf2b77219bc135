"""The values that a token's attributes can take."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from vbgm.cue.parts import role_of
from vbgm.styles.style import learned_as


class Kind(IntEnum):
    """A token's type."""

    PAD = 0
    GENRE = 1
    INSTRUMENT = 2
    BAR = 3
    BEAT = 4
    NOTE = 5
    END = 6


MAX_PARTS = 6
MAX_GENRES = 15
MAX_STRENGTH = 8

# Drums get pitch values of their own, above the 128 MIDI pitches: a snare is not a D.
LOWEST_DRUM, HIGHEST_DRUM = 24, 87
DRUM_OFFSET = 128 - LOWEST_DRUM
PITCH_COUNT = HIGHEST_DRUM + DRUM_OFFSET + 1

DURATION_TICKS = (*range(1, 17), 18, 20, 24, 28, 32)
# MIDI velocity less the median of its track. Balance between parts is the mixer's job.
VELOCITY_OFFSETS = (-26, -12, 0, 12, 26)
TEMPO_EDGES_BPM = (72, 84, 96, 108, 120, 132, 150)
LIKENESS_EDGES = (0.15, 0.3, 0.5, 0.7, 0.9)
ECHO_LAGS_BARS = (1, 2, 4, 8)
# How far back a part's plan may point by itself, the likelier lags first.
SOURCE_LAGS_BARS = (1, 2, 4, 8, 16, 12, 3, 6)


@dataclass(frozen=True)
class Part:
    """An instrument that a model writes for, and the MIDI pitches that it may play."""

    name: str
    lowest: int
    highest: int
    percussive: bool = False
    monophonic: bool = False

    @property
    def offset(self) -> int:
        """What to add to one of this part's MIDI pitches to get its token value."""
        return DRUM_OFFSET if self.percussive else 0


BAND = (
    Part("drums", 35, 81, percussive=True),
    Part("bass", 28, 60, monophonic=True),
    Part("piano", 33, 96),
    Part("guitar", 40, 86),
    Part("strings", 36, 93),
    Part("lead", 53, 89, monophonic=True),
)
# Drums and bass have the places that they have in the band, which corpus analysis relies on.
# A pulse cannot go below MIDI pitch 33, nor the triangle below 21.
NES = (
    Part("no", 35, 51, percussive=True, monophonic=True),
    Part("tr", 26, 86, monophonic=True),
    Part("p2", 36, 98, monophonic=True),
    Part("p1", 40, 100, monophonic=True),
)


@dataclass(frozen=True)
class Vocabulary:
    """What differs between models: their parts, in the order they speak on a tick, and genres."""

    parts: tuple[Part, ...]
    genres: tuple[str, ...]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Vocabulary":
        """The reverse of `dataclasses.asdict`."""
        return cls(tuple(Part(**part) for part in fields["parts"]), tuple(fields["genres"]))

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        """The parts' names, by index."""
        return tuple(part.name for part in self.parts)

    @cached_property
    def lead(self) -> int:
        """The index of the part that has the tune."""
        return [role_of(name) for name in self.part_names].index("lead")

    def genre_value(self, genre: str | None) -> int:
        """A genre's index plus one, or its kin's; or 0 for one that the model does not know."""
        genre = genre and learned_as(genre, self.genres)
        return self.genres.index(genre) + 1 if genre in self.genres else 0

    def part_mask(self, names: tuple[str, ...]) -> int:
        """A bit for each named part."""
        return sum(1 << index for index, name in enumerate(self.part_names) if name in names)


@dataclass(frozen=True)
class Conditions:
    """What holds for a bar, and most often for a whole piece."""

    genre: str | None
    tempo_bpm: float
    minor: bool
    swing_ticks: int = 0
    """The notes that will be swung: 1, 2 for eighths, or 0 for none."""


class GridNote(NamedTuple):
    """A note in its bar, in token values. Sorting gives the order of its tokens."""

    tick: int
    part: int
    pitch: int
    duration: int
    velocity: int


def duration_class(ticks: int) -> int:
    """The shortest duration value that covers `ticks`, or the longest there is."""
    return min(bisect_left(DURATION_TICKS, ticks), len(DURATION_TICKS) - 1)


def velocity_class(offset: float) -> int:
    """The velocity value nearest to an offset from the part's median."""
    return min(range(len(VELOCITY_OFFSETS)), key=lambda i: abs(VELOCITY_OFFSETS[i] - offset))


def tempo_class(bpm: float) -> int:
    """The tempo value for a tempo."""
    return bisect_right(TEMPO_EDGES_BPM, bpm)


def likeness_class(overlap: float | None) -> int:
    """1 where the plan leaves it open, else 2 to 7; 0 is kept for "no such bar"."""
    return 1 if overlap is None else 2 + bisect_right(LIKENESS_EDGES, overlap)
