"""What the theme networks are told at each step. Training and composing both come through here.

A fact is a row of a network's table, and a step is the sum of its facts' rows. The tune network
takes a step for each note, and says how long it is until the next and then what its pitch is. Its
first step is the rest before the tune. The chord network takes a step for each half bar.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from vbgm.models.arranger.questions import CHORDS, chord_answer
from vbgm.models.themes.traits import TRAIT_EDGES, Traits, trait_class
from vbgm.models.tokens.chord_qualities import FOUND_QUALITIES
from vbgm.models.tokens.vocabulary import (
    MAX_GENRES,
    TEMPO_EDGES_BPM,
    Conditions,
    Vocabulary,
    tempo_class,
)
from vbgm.music.chords import Chord
from vbgm.music.harmony import CHORD_COUNT
from vbgm.music.metre import METRES, TICKS_PER_BAR

Ints = NDArray[np.int64]

THEME_BARS = 8
# A tune's pitches in the home key. Each is moved by octaves to lie in the middle of these.
PITCHES = np.arange(52, 92)
# The most ticks from one note to the next, and the widest interval that is told from a wider one.
MAX_SPAN, MAX_INTERVAL = 24, 12
INTERVAL_COUNT = 2 * MAX_INTERVAL + 1
# Stands for the note before the first, and the chord.
NO_PITCH, NO_CHORD = 0, len(CHORDS)
# What the chord network hears of a tune: each pitch class's weight in this half bar and the next.
HEARD_WIDTH = 24

# Each fact, with the number of its values. Stored weights open only if these are the same.
FACTS = {
    "genre": MAX_GENRES + 1,
    "minor": 2,
    "metre": len(METRES),
    "tempo": len(TEMPO_EDGES_BPM) + 1,
    "swing": 3,
    **{name: len(edges) + 2 for name, edges in TRAIT_EDGES.items()},
    # Where a note starts, and the note before it.
    "place": len(METRES) * TICKS_PER_BAR,
    "bar": THEME_BARS,
    "triad": CHORD_COUNT,
    "quality": len(FOUND_QUALITIES),
    "next_triad": CHORD_COUNT,
    "to_change": TICKS_PER_BAR + 1,
    "pitch": len(PITCHES) + 1,
    "interval": INTERVAL_COUNT,
    "span": MAX_SPAN + 2,
    # Where a chord starts, and the chord before it.
    "half": 2 * THEME_BARS,
    "chord": len(CHORDS) + 1,
}
FACT_COUNT = sum(FACTS.values())
_FIRST = dict(zip(FACTS, accumulate([0, *FACTS.values()]), strict=False))


def piece_facts(vocabulary: Vocabulary, conditions: Conditions, metre: str, traits: Traits) -> Ints:
    """What holds for a whole theme: the genre, then four more, then the traits."""
    values = {
        "genre": vocabulary.genre_value(conditions.genre),
        "minor": conditions.minor,
        "metre": list(METRES).index(metre),
        "tempo": tempo_class(conditions.tempo_bpm),
        "swing": conditions.swing_ticks,
        **{name: trait_class(name, traits) for name in TRAIT_EDGES},
    }
    return np.array([_FIRST[name] + value for name, value in values.items()])


def open_facts() -> Ints:
    """For each of `piece_facts`, the row that leaves it open, or -1 where none does."""
    names = list(FACTS)[: list(FACTS).index("place")]
    return np.array([_FIRST[n] if n == "genre" or n in TRAIT_EDGES else -1 for n in names])


@dataclass(frozen=True)
class ThemeBar:
    """A bar under a tune."""

    ticks: int
    harmony: Sequence[Chord]
    place: int
    """Which of a theme's bars it is."""


@dataclass(frozen=True)
class ChordTrack:
    """Some bars' chords, by tick. The last goes on for a long note more."""

    bars: Sequence[ThemeBar]
    metre: str

    @cached_property
    def starts(self) -> list[int]:
        """Each bar's first tick, and the tick after the last bar."""
        return [0, *accumulate(bar.ticks for bar in self.bars)]

    @cached_property
    def bar_of(self) -> Ints:
        """The bar that each tick is in."""
        lengths = [bar.ticks for bar in self.bars]
        lengths[-1] += MAX_SPAN + 1
        return np.repeat(np.arange(len(self.bars)), lengths)

    @cached_property
    def into_bar(self) -> Ints:
        """How far each tick is into its bar."""
        ticks: Ints = np.arange(len(self.bar_of)) - np.array(self.starts)[self.bar_of]
        return ticks

    @cached_property
    def half_of(self) -> Ints:
        """The half bar that each tick is in, as an index into `halves`."""
        last = np.array([bar.ticks - 1 for bar in self.bars])[self.bar_of]
        second = np.minimum(self.into_bar, last) >= METRES[self.metre].second_chord_tick
        halves: Ints = 2 * self.bar_of + second
        return halves

    @cached_property
    def halves(self) -> list[Chord]:
        """Two chords for each bar."""
        return [chord for bar in self.bars for chord in bar.harmony]

    @cached_property
    def triads(self) -> Ints:
        """The triad on each tick."""
        return np.take([chord.triad for chord in self.halves], self.half_of)

    @cached_property
    def _facts(self) -> Ints:
        ticks = np.arange(len(self.triads))
        changes = np.append(np.flatnonzero(np.diff(self.triads)) + 1, ticks[-1])
        change = changes[changes.searchsorted(ticks, "right").clip(max=len(changes) - 1)]
        columns = {
            "place": list(METRES).index(self.metre) * TICKS_PER_BAR + self.into_bar % TICKS_PER_BAR,
            "bar": np.array([bar.place % THEME_BARS for bar in self.bars])[self.bar_of],
            "triad": self.triads,
            "quality": np.array([chord_answer(chord) // 12 for chord in self.halves])[self.half_of],
            "next_triad": self.triads[change],
            "to_change": (change - ticks).clip(max=TICKS_PER_BAR),
        }
        return np.column_stack([_FIRST[name] + values for name, values in columns.items()])

    def note_facts(self, onsets: Ints, pitches: Ints, intervals: Ints, spans: Ints) -> Ints:
        """A row for each onset, given the note before it. Before the first rest, a span is -1."""
        before = {
            "pitch": np.where(pitches == NO_PITCH, len(PITCHES), pitch_index(pitches)),
            "interval": intervals.clip(-MAX_INTERVAL, MAX_INTERVAL) + MAX_INTERVAL,
            "span": spans.clip(max=MAX_SPAN) + 1,
        }
        return np.column_stack([self._facts[onsets], *(_FIRST[n] + v for n, v in before.items())])

    def pitch_facts(self, onsets: Ints, pitches: Ints, spans: Ints) -> Ints:
        """A row for each note: its span, the triad at its end, its root and the pitch before."""
        spans = spans.clip(0, MAX_SPAN)
        ends = self.triads[onsets + (spans - 1).clip(0)]
        return np.column_stack([spans, ends, self.triads[onsets] % 12, pitches])


def pitch_index(pitches: Ints) -> Ints:
    """The place in `PITCHES` of each pitch, or of the nearest."""
    indices: Ints = (pitches - PITCHES[0]).clip(0, len(PITCHES) - 1)
    return indices


def chord_facts(halves: Ints, before: Ints) -> Ints:
    """A row for each half bar of a theme, given the answer for the chord before it."""
    return np.column_stack([_FIRST["half"] + halves % (2 * THEME_BARS), _FIRST["chord"] + before])


def heard(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """From the weights of a tune's pitch classes in each half bar, to what the network is told."""
    return np.hstack([weights, np.vstack([weights[1:], np.zeros((1, 12), np.float32)])])


def pitch_class_weights(
    notes: Sequence[tuple[float, float, int]], metre: str, bar_count: int
) -> NDArray[np.float32]:
    """How much of each half bar each pitch class fills. Notes are an onset, an end and a pitch."""
    bar, second = METRES[metre].ticks, METRES[metre].second_chord_tick
    edges = np.append((np.arange(bar_count)[:, None] * bar + (0, second)).ravel(), bar_count * bar)
    onsets, ends, pitches = np.array(notes, float).T
    inside = (np.minimum(ends, edges[1:, None]) - np.maximum(onsets, edges[:-1, None])).clip(0)
    # The note that starts a half bar says most about its chord.
    inside *= 1 + 0.5 * (onsets <= edges[:-1, None] + 0.5)
    weights = inside @ np.eye(12)[pitches.astype(int) % 12] / np.diff(edges)[:, None]
    return np.asarray(weights, np.float32)
