"""Cue-like excerpts of songs, with the plan that each turns out to follow."""

from dataclasses import dataclass

import numpy as np

from vbgm.cue.plan import BarPlan, Likeness
from vbgm.lab.corpus.idioms import IDIOMS
from vbgm.lab.corpus.song import ONSET, PITCH, NoteTable, Song
from vbgm.models.tokens.overlap import jaccard, note_set, rhythm_set
from vbgm.models.tokens.stream import density_of
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    ECHO_LAGS_BARS,
    GridNote,
    Style,
    Vocabulary,
    duration_class,
    velocity_class,
)
from vbgm.music.harmony import MAJOR_SCALE, chord_tones, home_tonic
from vbgm.music.metre import TICKS_PER_BAR

# Most cues last 5 to 60 s, and a short crop shows more songs for the same cost.
CROP_BARS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
CROP_WEIGHTS = np.array([2, 2, 3, 3, 6, 6, 6, 2, 1]) / 31
# The shares below are judgement: often enough to be learned, rare enough to keep songs typical.
ENDING_SHARE = 0.6
ON_SECTION_SHARE = 0.75
SHORT_BAR_SHARE = 0.025
SHORT_BAR_BEFORE_ARRIVAL_SHARE = 0.2
GENRE_DROP_SHARE = 0.12
OPEN_LIKENESS_SHARE = 0.3
HAND_PERCUSSION_SHARE = 0.35
PART_DROP_SHARES = (0.0, 0.15, 0.15, 0.5)

_FIRST_HAND_PERCUSSION = 54
_DURATION_CLASS = [duration_class(ticks) for ticks in range(65)]
_VELOCITY_CLASS = {offset: velocity_class(offset) for offset in range(-127, 128)}


@dataclass(frozen=True)
class Crop:
    """A piece to learn from."""

    style: Style
    plans: list[BarPlan]
    bars: list[list[GridNote]]


def draw_crop(song: Song, vocabulary: Vocabulary, rng: np.random.Generator) -> Crop | None:
    """A random excerpt with a random arrangement; None if it is out of key or has a silent bar."""
    start, end, closes = _draw_span(song, rng)
    bars = arrange(
        song, vocabulary, range(start, end), rng, drop_share=rng.choice(PART_DROP_SHARES)
    )
    chords = [(first, second) for first, second in song.chords[start:end].tolist()]
    sections = [index == 0 or start + index in song.section_starts for index in range(len(bars))]
    if closes:
        chords[-1] = (chords[-1][0],) * 2
        bars[-1] = _closing_chord(bars[-1], vocabulary, chords[-1][0])
        sections[-1] = False

    lengths = [TICKS_PER_BAR] * len(bars)
    for index in range(len(bars) - 1):
        arrives = sections[index + 1] or (closes and index == len(bars) - 2)
        if rng.random() < (SHORT_BAR_BEFORE_ARRIVAL_SHARE if arrives else SHORT_BAR_SHARE):
            lengths[index] = int(rng.choice((4, 8, 8, 12, 12)))
            bars[index] = _cut_short(bars[index], lengths[index])

    pitches = [n.pitch for bar in bars for n in bar if not vocabulary.parts[n.part].percussive]
    in_key = sum(pitch % 12 in MAJOR_SCALE for pitch in pitches)
    idiom = IDIOMS[vocabulary.parts]
    if not all(bars) or in_key < idiom.min_in_key * len(pitches):
        return None

    likenesses = read_likeness(bars, vocabulary)
    lags_open, rest_open = rng.random(2) < (OPEN_LIKENESS_SHARE, OPEN_LIKENESS_SHARE / 2)
    plans = []
    for index, (reprise, likeness) in enumerate(likenesses):
        plans.append(
            BarPlan(
                ticks=lengths[index],
                density=density_of(bars[index]),
                chords=chords[index],
                parts=tuple(vocabulary.part_names[p] for p in {n.part for n in bars[index]}),
                starts_section=sections[index],
                reprise=reprise,
                likeness=Likeness(
                    lags=() if lags_open else likeness.lags,
                    reprise=likeness.reprise,
                    tune=None if rest_open else likeness.tune,
                    groove=None if rest_open else likeness.groove,
                ),
                final=closes and index == len(bars) - 1,
            )
        )
    genre = None if rng.random() < GENRE_DROP_SHARE else song.genre
    stretch = float(rng.choice(idiom.tempo_stretches)) if idiom.tempo_stretches else 1.0
    return Crop(Style(genre, song.tempo_bpm * stretch, song.minor), plans, bars)


def arrange(
    song: Song, vocabulary: Vocabulary, span: range, rng: np.random.Generator, *, drop_share: float
) -> list[list[GridNote]]:
    """The bars of `span` with one source track for each part. Merged tracks give mush."""
    bars: list[list[GridNote]] = [[] for _ in span]
    edges = (span.start * TICKS_PER_BAR, span.stop * TICKS_PER_BAR)
    for index, part in enumerate(vocabulary.parts):
        choices: list[NoteTable] = [
            track.notes[slice(*np.searchsorted(track.notes[:, ONSET], edges))]
            for track in song.tracks
            if track.part == index
        ]
        weights = np.array([len(set(n[:, ONSET] // TICKS_PER_BAR)) ** 2 for n in choices], float)
        if not weights.any() or rng.random() < drop_share:
            continue
        notes = choices[rng.choice(len(choices), p=weights / weights.sum())]
        if part.percussive and rng.random() > HAND_PERCUSSION_SHARE:
            notes = notes[notes[:, PITCH] < _FIRST_HAND_PERCUSSION]
        for onset, ticks, pitch, velocity in notes.tolist():
            bar, tick = divmod(onset - edges[0], TICKS_PER_BAR)
            classes = (_DURATION_CLASS[ticks], _VELOCITY_CLASS[velocity])
            bars[bar].append(GridNote(tick, index, pitch + part.offset, *classes))
    return bars


def read_likeness(
    bars: list[list[GridNote]], vocabulary: Vocabulary
) -> list[tuple[int | None, Likeness]]:
    """For each bar, the earlier bar that it is most like, and its overlaps with earlier bars."""
    notes = [note_set(bar) for bar in bars]
    tunes = [{note for note in bar if note[1] == vocabulary.lead} for bar in notes]
    rhythms = [rhythm_set(bar) for bar in bars]
    found: list[tuple[int | None, Likeness]] = [(None, Likeness())]
    for index in range(1, len(bars)):
        overlaps = [jaccard(notes[index], earlier) for earlier in notes[:index]]
        best = max(reversed(range(index)), key=overlaps.__getitem__)
        likeness = Likeness(
            lags=tuple(overlaps[-lag] if lag <= index else 0.0 for lag in ECHO_LAGS_BARS),
            reprise=overlaps[best],
            tune=jaccard(tunes[index], tunes[best]),
            groove=jaccard(rhythms[index], rhythms[index - 1]),
        )
        found.append((best, likeness))
    return found


def _draw_span(song: Song, rng: np.random.Generator) -> tuple[int, int, bool]:
    """The first bar, the bar after the last, and whether the last is an arrival on the tonic."""
    length = min(int(rng.choice(CROP_BARS, p=CROP_WEIGHTS)), song.bar_count)
    sections = sorted(song.section_starts)
    tonic = home_tonic(minor=song.minor)
    arrivals = np.flatnonzero((song.chords[1:, 0] == tonic) & (song.chords[:-1, 1] != tonic)) + 1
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


def _closing_chord(notes: list[GridNote], vocabulary: Vocabulary, chord: int) -> list[GridNote]:
    """The downbeat's chord tones, held for the bar, and its drums."""
    held = duration_class(TICKS_PER_BAR)
    return [
        note if vocabulary.parts[note.part].percussive else note._replace(duration=held)
        for note in notes
        if note.tick == 0
        and (vocabulary.parts[note.part].percussive or note.pitch % 12 in chord_tones(chord))
    ]


def _cut_short(notes: list[GridNote], ticks: int) -> list[GridNote]:
    return [
        note._replace(
            duration=duration_class(min(DURATION_TICKS[note.duration], ticks - note.tick))
        )
        for note in notes
        if note.tick < ticks
    ]
