"""Cue-like excerpts of songs, with the plan that each turns out to follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.cue.plan import BarPlan, Closeness, PartPlan
from vbgm.lab.corpus.idioms import IDIOMS
from vbgm.lab.corpus.restatement import read_part_plans
from vbgm.lab.corpus.song import ONSET, PITCH, NoteTable, Song
from vbgm.models.tokens.columns import Row
from vbgm.models.tokens.stream import density_of, encode
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    Conditions,
    GridNote,
    Vocabulary,
    duration_class,
    velocity_class,
)
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE, home_tonic
from vbgm.music.metre import METRES

# Most cues last 5 to 60 s, and a short crop shows more songs for the same cost.
CROP_BARS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
CROP_WEIGHTS = np.array([2, 2, 3, 3, 6, 6, 6, 2, 1]) / 31
# The shares below are judgement: often enough to be learned, rare enough to keep songs typical.
ENDING_SHARE = 0.6
ON_SECTION_SHARE = 0.75
SHORT_BAR_SHARE = 0.015
SHORT_BAR_BEFORE_ARRIVAL_SHARE = 0.12
GENRE_DROP_SHARE = 0.12
OPEN_PLAN_SHARE = 0.08
LOCKED_PART_SHARE = 0.2
GAP_SHARE = 0.25
MAX_EMPTY_SHARE = 0.25
HAND_PERCUSSION_SHARE = 0.35
PART_DROP_SHARES = (0.0, 0.0, 0.15, 0.15, 0.4)

_FIRST_HAND_PERCUSSION = 54
_DURATION_CLASS = [duration_class(ticks) for ticks in range(65)]
_VELOCITY_CLASS = {offset: velocity_class(offset) for offset in range(-127, 128)}


@dataclass(frozen=True)
class Crop:
    """A piece to learn from."""

    style: Conditions
    plans: list[BarPlan]
    bars: list[list[GridNote]]
    locked_parts: int = 0
    """A mask of the parts that the model is given, and plays around."""
    foreseen: frozenset[int] = frozenset()
    """The bars that earlier ones may echo, as those of a gap do the bars after it."""

    def rows(self, vocabulary: Vocabulary) -> Iterator[Row]:
        """Its tokens. Parts that restate a bar exactly are given, as the sampler copies them."""
        exact = (
            tuple(each.name for each in plan.part_plans if each.closeness == Closeness.EXACT)
            for plan in self.plans
        )
        given = [self.locked_parts | vocabulary.part_mask(names) for names in exact]
        known = {index: self.bars[index] for index in self.foreseen}
        return encode(vocabulary, self.style, self.plans, self.bars, given_parts=given, known=known)


def draw_crop(
    song: Song, vocabulary: Vocabulary, rng: np.random.Generator, bar_count: int | None = None
) -> Crop | None:
    """A random excerpt with a random arrangement; None if it is out of key or largely silent."""
    start, end, closes = _draw_span(song, rng, bar_count or rng.choice(CROP_BARS, p=CROP_WEIGHTS))
    bars = arrange(
        song, vocabulary, range(start, end), rng, drop_share=rng.choice(PART_DROP_SHARES)
    )
    harmony = [song.harmony[2 * bar : 2 * bar + 2] for bar in range(start, end)]
    sections = [index == 0 or start + index in song.section_starts for index in range(len(bars))]
    if closes:
        harmony[-1] = (harmony[-1][0],) * 2
        bars[-1] = _closing_chord(bars[-1], vocabulary, harmony[-1][0], song.bar_ticks)
        sections[-1] = False

    lengths, beat = [song.bar_ticks] * len(bars), METRES[song.metre].beat_ticks
    for index in range(len(bars) - 1):
        arrives = sections[index + 1] or (closes and index == len(bars) - 2)
        if rng.random() < (SHORT_BAR_BEFORE_ARRIVAL_SHARE if arrives else SHORT_BAR_SHARE):
            lengths[index] = min(beat * int(rng.choice((1, 2, 2, 3, 3))), song.bar_ticks - beat)
            bars[index] = _cut_short(bars[index], lengths[index])

    pitches = [n.pitch for bar in bars for n in bar if not vocabulary.parts[n.part].percussive]
    in_key = sum(pitch % 12 in MAJOR_SCALE for pitch in pitches)
    idiom = IDIOMS[vocabulary.parts]
    if bars.count([]) > MAX_EMPTY_SHARE * len(bars) or in_key < idiom.min_in_key * len(pitches):
        return None
    if not bars[0] or not bars[-1]:
        return None

    part_plans = read_part_plans(bars, harmony, vocabulary)
    if not bar_count and rng.random() < OPEN_PLAN_SHARE:
        part_plans = [tuple(PartPlan(p.name, source=p.source) for p in bar) for bar in part_plans]
    plans = [
        BarPlan(
            ticks=lengths[index],
            density=density_of(bars[index]),
            chords=(),
            harmony=harmony[index],
            parts=tuple(each.name for each in part_plans[index]),
            part_plans=part_plans[index],
            starts_section=sections[index],
            final=closes and index == len(bars) - 1,
            metre=song.metre,
        )
        for index in range(len(bars))
    ]
    genre = None if rng.random() < GENRE_DROP_SHARE else song.genre
    stretch = float(rng.choice(idiom.tempo_stretches)) if idiom.tempo_stretches else 1.0
    style = Conditions(genre, song.tempo_bpm * stretch, song.minor, song.swing_ticks)
    return Crop(style, plans, bars, _draw_locked(bars, vocabulary, rng), _draw_foreseen(bars, rng))


def _draw_locked(
    bars: Sequence[list[GridNote]], vocabulary: Vocabulary, rng: np.random.Generator
) -> int:
    """Most often the tune, as that is what users bring."""
    playing = sorted({note.part for bar in bars for note in bar})
    if len(playing) < 2 or rng.random() > LOCKED_PART_SHARE:
        return 0
    if vocabulary.lead in playing and rng.random() < 0.5:
        return 1 << vocabulary.lead
    return sum(1 << int(p) for p in rng.permutation(playing)[: rng.integers(1, len(playing))])


def _draw_foreseen(bars: Sequence[list[GridNote]], rng: np.random.Generator) -> frozenset[int]:
    """Runs of bars, with gaps as long between them."""
    if rng.random() > GAP_SHARE:
        return frozenset()
    run, phase = int(rng.choice((1, 2, 4, 4))), int(rng.integers(8))
    return frozenset(index for index in range(len(bars)) if (index + phase) // run % 2)


def arrange(
    song: Song, vocabulary: Vocabulary, span: range, rng: np.random.Generator, *, drop_share: float
) -> list[list[GridNote]]:
    """The bars of `span` with one source track for each part. Merged tracks give mush."""
    bars: list[list[GridNote]] = [[] for _ in span]
    bar_ticks = song.bar_ticks
    edges = (span.start * bar_ticks, span.stop * bar_ticks)
    for index, part in enumerate(vocabulary.parts):
        choices: list[NoteTable] = [
            track.notes[slice(*np.searchsorted(track.notes[:, ONSET], edges))]
            for track in song.tracks
            if track.part == index
        ]
        weights = np.array([len(set(n[:, ONSET] // bar_ticks)) ** 2 for n in choices], float)
        if not weights.any() or rng.random() < drop_share:
            continue
        notes = choices[rng.choice(len(choices), p=weights / weights.sum())]
        if part.percussive and rng.random() > HAND_PERCUSSION_SHARE:
            notes = notes[notes[:, PITCH] < _FIRST_HAND_PERCUSSION]
        for onset, ticks, pitch, velocity in notes.tolist():
            bar, tick = divmod(onset - edges[0], bar_ticks)
            classes = (_DURATION_CLASS[ticks], _VELOCITY_CLASS[velocity])
            bars[bar].append(GridNote(tick, index, pitch + part.offset, *classes))
    return bars


def _draw_span(song: Song, rng: np.random.Generator, length: int) -> tuple[int, int, bool]:
    """The first bar, the bar after the last, and whether the last is an arrival on the tonic."""
    length = min(int(length), song.bar_count)
    sections = sorted(song.section_starts)
    tonic = home_tonic(minor=song.minor)
    home = np.array([chord.triad == tonic for chord in song.harmony])
    arrivals = np.flatnonzero(home[2::2] & ~home[1:-1:2]) + 1
    arrivals = arrivals[arrivals >= length - 1]
    if len(arrivals) and rng.random() < ENDING_SHARE:
        weights = 1 + 4.0 * np.isin(arrivals, sections)
        end = int(rng.choice(arrivals, p=weights / weights.sum())) + 1
        near = [bar for bar in sections if abs(end - length - bar) <= length / 3 and bar < end - 1]
        on_section = near and rng.random() < ON_SECTION_SHARE
        return int(rng.choice(near)) if on_section else end - length, end, True
    room = [bar for bar in sections if bar + length <= song.bar_count]
    on_section = room and rng.random() < ON_SECTION_SHARE
    start = int(rng.choice(room) if on_section else rng.integers(song.bar_count - length + 1))
    return start, start + length, False


def _closing_chord(
    notes: list[GridNote], vocabulary: Vocabulary, chord: Chord, ticks: int
) -> list[GridNote]:
    """The downbeat's chord tones, held for the bar, and its drums."""
    held = duration_class(ticks)
    return [
        note if vocabulary.parts[note.part].percussive else note._replace(duration=held)
        for note in notes
        if note.tick == 0
        and (vocabulary.parts[note.part].percussive or note.pitch % 12 in chord.tones)
    ]


def _cut_short(notes: list[GridNote], ticks: int) -> list[GridNote]:
    return [
        note._replace(
            duration=duration_class(min(DURATION_TICKS[note.duration], ticks - note.tick))
        )
        for note in notes
        if note.tick < ticks
    ]
