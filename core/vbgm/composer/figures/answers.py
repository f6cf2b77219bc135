"""What answers the tune: a slow line, a second voice, and the motif where the tune rests."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import DEGREES, BarNote, ended_at, scale_of, sounding, stepped
from vbgm.composer.figures.band_bar import BandBar
from vbgm.cue.plan import BarPlan
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import METRES

# What it costs a line to hold a chord's root, third, fifth, seventh or ninth.
_TONE_COSTS = (1.2, 0.0, 0.7, 0.0, 1.2)
# And to move by so many semitones.
_MOVE_COSTS = (1.8, 0.0, 0.0, 0.2, 0.2, 1.5)
# What it costs a second voice to lie so many semitones under the tune.
_BELOW_COSTS = {3: 0.0, 4: 0.0, 5: 1.0, 7: 2.0, 8: 0.0, 9: 0.0}
# The seed adds up to this much to each note of a line, and so chooses among good ones.
_WHIM = 0.6
_LINES_KEPT = 12
# A reply that costs more than this is left out.
_MOST_REPLY_COST = 4.0


def guide_tones(
    plans: Sequence[BarPlan],
    tunes: Sequence[Sequence[BarNote]],
    pitches: range,
    rng: np.random.Generator,
) -> list[list[int]]:
    """For each of a phrase's bars, a note for each chord. Together they move by step, one way."""
    lines: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for plan, tune in zip(plans, tunes, strict=True):
        for start, end in pairwise([*plan.chord_ticks, plan.ticks]):
            chord = plan.harmony_at(start)
            costs = {
                pitch: _holding_cost(pitch, chord, [n for n in tune if start <= n.tick < end])
                + _WHIM * rng.random()
                for pitch in pitches
                if pitch % 12 in chord.tones
            }
            longer = (
                (total + cost + _moving_cost(line, pitch), (*line, pitch))
                for total, line in lines
                for pitch, cost in costs.items()
            )
            lines = sorted(longer)[:_LINES_KEPT]
    best = iter(lines[0][1])
    return [[next(best) for _ in plan.chord_ticks] for plan in plans]


def _holding_cost(pitch: int, chord: Chord, tune: Sequence[BarNote]) -> float:
    cost = _TONE_COSTS[min(chord.tones.index(pitch % 12), 4)] + 1.5 * (pitch % 12 == chord.bass)
    for at, note in enumerate(tune):
        above = note.pitch - pitch
        cost += 9 * (above < 3) + (above % 12 == 0) * (1.2 if not at or note.ticks > 4 else 0)
        cost += (above % 12 == 1) * (3 if note.ticks > 2 else 0.5)
    return cost


def _moving_cost(line: Sequence[int], pitch: int) -> float:
    if not line:
        return 0
    move, last = pitch - line[-1], line[-1] - line[-2] if len(line) > 1 else None
    cost = _MOVE_COSTS[abs(move)] if abs(move) < len(_MOVE_COSTS) else 5.0
    if last is not None:
        cost += 0.4 * (move * last < 0) + 0.6 * (move == -last)
    # A note from outside the key leans on its neighbour.
    return cost + 2 * (line[-1] % 12 not in MAJOR_SCALE and abs(move) > 1)


def line_bar(
    guides: Sequence[int], after: Sequence[int], plan: BarPlan, tune: Sequence[BarNote]
) -> list[BarNote]:
    """One bar of the line. Its last beat leads by step to the next note, if the tune lets it."""
    notes, beat = [], min(METRES[plan.metre].beat_ticks, 4)
    spans = pairwise([*plan.chord_ticks, plan.ticks])
    for (start, end), (pitch, goal) in zip(
        spans, pairwise([*guides, *(after or [0])]), strict=True
    ):
        passing = stepped(pitch, 1 if goal > pitch else -1, scale_of(plan.harmony_at(start)))
        if goal == pitch:
            passing = stepped(pitch, 1, scale_of(plan.harmony_at(start)))
        elif abs(goal - pitch) < 3:
            # A note of the chord on the far side leads back to it.
            passing = stepped(pitch, 1 if goal > pitch else -1, plan.harmony_at(start).tones)
        passes = 0 < abs(goal - passing) < 3 and abs(pitch - passing) < 6 and end - start > 8
        clear = all((p - passing) % 12 not in (0, 1, 11) for p in sounding(tune, end - beat, end))
        if passes and clear:
            notes += [BarNote(start, pitch, end - start - beat), BarNote(end - beat, passing, beat)]
        else:
            notes.append(BarNote(start, pitch, end - start))
    return notes


def with_reply(notes: Sequence[BarNote], reply: Sequence[BarNote]) -> list[BarNote]:
    """A line that gives way to a reply, and goes on after it."""
    if not reply:
        return list(notes)
    later = [note for note in notes if note.tick >= reply[-1].tick + reply[-1].ticks]
    return [*ended_at(notes, reply[0].tick), *reply, *later]


def second_voice(tune: Sequence[BarNote], plan: BarPlan, *, sixths: bool) -> list[BarNote]:
    """Mostly thirds, or `sixths`, under the tune, and on the chord wherever the tune dwells."""
    voices: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for note in tune:
        # A note that comes early belongs to the chord that it is held into.
        chord = plan.harmony_at(min(note.tick + 2 * (note.ticks > 3), plan.ticks - 1))
        dwells = note.ticks > 2 or not note.tick % METRES[plan.metre].beat_ticks
        costs = {
            below: cost
            + 0.3 * ((below > 7) != sixths)
            + _off_chord_cost(pitch, chord, dwells=dwells)
            for below, cost in _BELOW_COSTS.items()
            if (pitch := note.pitch - below) % 12 in scale_of(chord)
        }
        longer = (
            (total + cost + 0.3 * abs(below - (line or [below])[-1]), (*line, below))
            for total, line in voices
            for below, cost in costs.items()
        )
        voices = sorted(longer)[:_LINES_KEPT]
    return [n._replace(pitch=n.pitch - below) for n, below in zip(tune, voices[0][1], strict=True)]


def _off_chord_cost(pitch: int, chord: Chord, *, dwells: bool) -> float:
    harsh = (pitch - 1) % 12 in chord.tones or (pitch - chord.root) % 12 == 6
    return 0 if pitch % 12 in chord.tones else 5 if dwells else 0.7 + harsh


def reply(bar: BandBar, pitches: range, near: int, after: Sequence[int]) -> list[BarNote]:
    """The motif's first steps, or those upside down, in the tune's longest gap; or nothing.

    It starts `near` a pitch, and leads to one that comes `after`, or else to the next chord.
    """
    plan, tune, motif = bar.plan, bar.tune, bar.motif
    whole = plan.ticks == METRES[plan.metre].ticks
    if not (tune and whole and bar.following and len(motif) > 2 and bar.density > 4):
        return []
    gaps = pairwise([*(note.tick for note in tune), plan.ticks])
    since, until = max(gaps, key=lambda gap: (gap[1] - gap[0], gap))
    ticks, after = _rhythm(motif, since + 2, until - until % 2), after or bar.following.tones[:3]
    if len(ticks) < 3:
        return []
    above = [sounding(tune, tick, tick + 2) for tick in ticks]
    end = min(tick for tick in (*plan.chord_ticks, plan.ticks) if tick >= until)
    spans = [b - a for a, b in pairwise([*ticks, end])]
    chords = [plan.harmony_at(tick) for tick in ticks]

    def cost(line: Sequence[int]) -> float:
        total = 0.1 * abs(line[0] - near) + 9 * (abs(line[0] - near) > 7) + 2 * (line[0] == near)
        total += 2 * (len(set(line)) < 3)
        for at, pitch in enumerate(line):
            leaps = max(abs(pitch - other) for other in line[max(at - 1, 0) : at + 2]) > 2
            exposed = leaps or spans[at] > 2 or ticks[at] in plan.chord_ticks
            exposed = exposed or (not at and abs(pitch - near) > 2)
            total += (1.8 if exposed else 0.6) * _off_chord_cost(pitch, chords[at], dwells=exposed)
            total += 9 * (pitch not in pitches or any(held - pitch < 3 for held in above[at]))
            total += 3 * any((held - pitch) % 12 in (1, 11) for held in above[at])
            total += 2 * any((held - pitch) % 12 == 6 for held in above[at])
        arrives = end < plan.ticks or any((line[-1] - p) % 12 in (1, 2, 10, 11) for p in after)
        return total + (not arrives) * (1.5 if line[-1] % 12 in chords[-1].tones else 9)

    best = _MOST_REPLY_COST, list[int]()
    for handicap, moves in _outlines(motif, len(ticks) - 1):
        for first in (pitch for pitch in pitches if pitch % 12 in scale_of(chords[0])):
            line = [first]
            for move, chord in zip(moves, chords[1:], strict=True):
                line.append(stepped(line[-1], move, scale_of(chord)))
            best = min(best, (handicap + cost(line), line))
    return [BarNote(*note, PLAIN_VELOCITY + 1) for note in zip(ticks, best[1], spans, strict=False)]


def _rhythm(motif: Sequence[BarNote], start: int, end: int) -> list[int]:
    """The motif's own, if three of its notes fit between two ticks; or else eighths."""
    for count in (4, 3):
        ticks = [note.tick for note in motif[:count]]
        shift = end - 2 - ticks[-1]
        if ticks[0] + shift >= start and shift % 4 == 0:
            return [tick + shift for tick in ticks]
    return list(range(start + start % 2, end, 2))[-4:]


def _outlines(motif: Sequence[BarNote], count: int) -> Iterator[tuple[float, list[int]]]:
    """Steps of the scale, each with what it costs to be that far from the motif."""
    moves = [round(DEGREES[b.pitch] - DEGREES[a.pitch]) for a, b in pairwise(motif)]
    moves = [*(max(min(move, 3), -3) for move in moves if move), -1, -1, -1][:count]
    yield 0.0, moves
    yield 0.7, [-move for move in moves]
    yield from ((1.6, [way] * count) for way in (1, -1))
