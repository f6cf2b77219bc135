"""What a musician would avoid in a tune, as costs in nats against the theme model's own choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vbgm.composer.bar_notes import DEGREES, scale_of
from vbgm.cue.moods import Mood
from vbgm.models.themes.facts import NO_PITCH, PITCHES, ChordTrack, Ints
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import METRES, Metre
from vbgm.support.arrays import Floats

NEVER = 40.0
_CLASSES = PITCHES % 12
_PENTATONIC = (0, 2, 4, 7, 9)


@dataclass(frozen=True)
class Line:
    """The last notes of each tune that is being written."""

    onsets: Ints
    pitches: Ints
    intervals: Ints
    earlier_intervals: Ints


class Counterpoint:
    """The costs of a tune's next pitch, over some chords."""

    def __init__(self, track: ChordTrack, tonic: int, *, pentatonic: bool) -> None:
        halves, self._half_of, self._tonic = track.halves, track.half_of, tonic
        self._tones = np.array([_among(chord.tones) for chord in halves])
        self._scales = np.array([_among(scale_of(chord)) for chord in halves])
        self._roots, self._basses = np.array([(chord.root, chord.bass) for chord in halves]).T
        # Sevenths and suspensions fall by a step when their chord ends.
        self._leaning = np.array(
            [_among(c.tones[1:2] * ("sus4" in c.quality) + c.tones[3:4]) for c in halves]
        )
        # Over a major seventh, the root is a minor ninth from it.
        self._rubs = np.array([_among([c.root] * ("maj" in c.quality)) for c in halves])
        # A note that lies a semitone above one of the chord's own is the harshest to dwell on.
        self._harsh = np.array([_among([(t + 1) % 12 for t in c.tones[:3]]) for c in halves])
        self._harsh &= ~self._tones
        self._chromatic = self._tones & ~_among(MAJOR_SCALE)
        # Over a chord of the key, a pentatonic tune is nearly as much at home on these.
        self._mild = _among(_PENTATONIC) & ~self._tones & ~self._harsh & pentatonic
        self._mild &= ~self._chromatic.any(axis=1, keepdims=True)
        self._avoided = ~_among(_PENTATONIC) & ~self._tones & pentatonic
        # From these, the scale's next note is an augmented second higher.
        self._gaps = ~np.roll(self._scales, -1, axis=1) & ~np.roll(self._scales, -2, axis=1)
        metre = METRES[track.metre]
        self._strong = (track.into_bar == 0) | (track.into_bar == metre.ticks // 2) * (
            metre.beats != 3
        )
        self._strong[1:] |= np.diff(track.triads) != 0
        self._beat_ticks = metre.beat_ticks

    def costs(self, onsets: Ints, spans: Ints, line: Line) -> Floats:
        """A row for each tune, with a cost for each of `PITCHES`."""
        half, column = self._heard_in(onsets, spans), (slice(None), None)
        passing, strong = ~self._tones[half], self._strong[onsets]
        held = np.where(spans > 4, 12, np.where(spans > 2, 0.8, 0))
        costs = NEVER * ~self._scales[half]
        dwelling = np.where(strong, 2.5 + 6 * (spans > 2) + held, held)[column]
        mild = self._mild[half]
        costs += passing * dwelling * np.where(mild, 0.3, 1) + 0.7 * self._avoided[half]
        costs += (2 * self._rubs[half] + 4 * self._harsh[half]) * (spans > 2)[column]
        # A note that comes early has to suit the chord that is still sounding.
        now = self._half_of[onsets]
        costs += (now != half)[column] * (12 * ~self._scales[now] + 2 * self._harsh[now])
        # A note that is held well into the next chord has to belong to that too.
        costs += 5 * ~self._tones[self._half_of[onsets + (spans - 3).clip(0, 12)]] * ~passing
        # Nor may it lead into a chord that alters it.
        costs += 2.5 * ~self._scales[self._half_of[onsets + spans.clip(2, 8)]] * self._scales[half]
        # The tune is thin where it doubles the bass, and clumsy where it doubles its third.
        doubled = self._basses[half][column] == _CLASSES
        costs += doubled * (strong * np.where(self._basses == self._roots, 0.6, 2.5)[half])[column]

        before, last = line.pitches, line.intervals[column]
        steps = PITCHES - before[column]
        sizes, was = np.abs(steps), self._heard_in(line.onsets, onsets - line.onsets)
        index = (before - PITCHES[0]).clip(0, len(PITCHES) - 1)
        by_step, breathed = (
            (sizes == 1) | (sizes == 2),
            onsets - line.onsets >= 2 * self._beat_ticks,
        )
        # A note outside the chord is reached and left by step.
        skip = np.where(sizes <= 4, 0.1, 0.5)
        reached = 7.0 * passing * ~breathed[column] * np.where(mild, skip, 1)
        left = (
            10
            * ~self._tones[was, index][column]
            * np.where(self._mild[was, index][column], skip, 1)
        )
        moves = ~by_step * (reached + left)
        moves += (sizes == 0) * (1.4 - 0.8 * breathed[column] + 8 * (last == 0))
        # A chord from outside the key is there to be heard, and its new note has to resolve.
        moves -= 3.0 * self._chromatic[half] * (was != half)[column] * (sizes < 6)
        resolves = self._chromatic[was, index] & (self._roots[half] != self._roots[was])
        moves += 6 * resolves[column] * (sizes != 1)
        moves += 8 * ((sizes > 9) | (sizes == 6)) + 1.5 * (sizes > 7) + NEVER * (sizes > 12)
        gaps = self._gaps[half] | self._gaps[was]
        moves += 9 * (
            (steps == -3) * gaps + (steps == 3) * gaps[np.arange(len(half)), index][column]
        )
        moves += 6 * ((sizes == 1) & ~self._scales[was] * ~self._scales[half, index][column])
        leapt = (np.abs(last) >= 5) * ~breathed[column]
        moves += leapt * (3 * (steps * last > 0) + 3 * (sizes >= 5))
        moves += 4 * ((steps == -last) & (last == -line.earlier_intervals[column]))
        changed = self._roots[half] != self._roots[was]
        leaning = self._leaning[was, index] & (changed | (half != was))
        moves += 2.5 * leaning[column] * ((steps > 0) | (steps < -2))
        # The major third of a chord that falls by a fifth is a leading note.
        leads = (before - self._roots[was]) % 12 == 4
        leads &= (self._roots[half] - self._roots[was]) % 12 == 5
        moves += 3 * (leads & (self._roots[half] != 5))[column] * (steps != 1)
        # Octaves and fifths with the bass, from one chord to the next.
        above = (before - self._basses[was]) % 12
        same = (PITCHES - self._basses[half][column]) % 12 == above[column]
        moves += 2 * same * (changed & ((above == 0) | (above == 7)))[column]
        total: Floats = costs + moves * (before != NO_PITCH)[column]
        return total

    def _heard_in(self, onsets: Ints, spans: Ints) -> Ints:
        """The half bar that each note belongs to. One that is tied into the next anticipates it."""
        halves: Ints = self._half_of[onsets + 2 * (spans >= 4) * (onsets % 4 == 2)]
        return halves

    def closing_costs(self, line: Line) -> Floats:
        """For the last note of a theme: the tonic, reached by step."""
        sizes = np.abs(PITCHES - line.pitches[:, None])
        off = (line.pitches != NO_PITCH)[:, None] * ((sizes > 2) | (sizes == 0))
        costs: Floats = NEVER * (self._tonic != _CLASSES) + 8 * off - 0.6
        return costs

    def approach_costs(self) -> Floats:
        """For the note before it."""
        return np.where(np.isin((_CLASSES - self._tonic) % 12, (2, 10, 11)), 0.0, 8.0)

    def half_close_costs(self) -> Floats:
        """For the last note of a phrase that has to sound unfinished."""
        return np.where(self._tonic == _CLASSES, 3.0, 0.0)


def outline_costs(before: Ints, wanted_steps: Floats) -> Floats:
    """For straying from the steps of the bar that a sequence follows. NaN asks for none."""
    steps, wanted = DEGREES[PITCHES] - DEGREES[before][:, None], wanted_steps[:, None]
    costs = 3.0 * (np.abs(steps - wanted) > 0.6) + 3.5 * (np.sign(steps) != np.sign(wanted))
    return np.where(np.isnan(wanted), 0, costs)


def hook_cost(
    onsets: Sequence[int],
    ticks: int,
    metre: Metre,
    first_theme: Sequence[set[int]],
    *,
    syncopated: bool,
) -> float:
    """How far a motif's rhythm is from having a signature, and one that the first theme has not."""
    beat, notes = metre.beat_ticks, list(pairwise([*onsets, ticks]))
    pushes = sum(at % beat > 0 and until > at - at % beat + beat for at, until in notes)
    dotted = any(until - at in (3, 6) for at, until in notes[:-1])
    cost = (3.5 if syncopated else 1.0) * (not pushes) + 2.5 * (not (pushes or dotted or onsets[0]))
    cost += 1.5 * max(pushes - 3, 0)
    cost -= 2.0 * syncopated * any(until - at == 3 for at, until in notes)
    # A cell of rhythm that comes twice is what makes one stick.
    cells = list(pairwise(until - at for at, until in notes))
    cost += 1.5 * all(cells.count(cell) < 2 or cell == (2, 2) for cell in cells)
    bars = [{at % metre.ticks for at in onsets if at // metre.ticks == bar} for bar in (0, 1)]
    cost += 2 * (bars[0] == bars[1]) + 4 * max(2 + (metre.beats == 4) - len(bars[0]), 0)
    # Two bars are one phrase if the first flows on, and two cells if each comes to the same stop.
    stops = [max(bar, default=0) for bar in bars]
    cost += (stops[0] <= metre.ticks - 6 and 0 in bars[1]) * 2.0 + 3 * (stops[0] == stops[1])
    if first_theme:
        cost += 10 * max(len(bars[0] & old) / len(bars[0] | old | {0}) for old in first_theme[:3])
        cost += 3 * (sorted(bars[0])[:3] == sorted(first_theme[0])[:3])
        # It needs the drive of several notes, and a long one that can become the peak.
        cost += 3 * (len(bars[0]) < metre.beats) + 3 * all(
            b - a < 4 for a, b in notes[: len(bars[0])]
        )
    return cost


def shape_cost(
    onsets: Sequence[int], pitches: Sequence[int], ticks: int, notes: float, *, motif: bool
) -> float:
    """How far a bar or two is from having a shape, and about that many `notes`."""
    steps = [b - a for a, b in pairwise(pitches)]
    cost = 1.0 * max(abs(len(pitches) - notes) - 1, 0)
    cost += 4 * motif * max(min(notes - 1, 6) - len(pitches), 0)
    if len(steps) < 3:
        return cost + 5 * motif
    cost += 2.5 * max(min(4 + (len(steps) > 5), len(steps)) - len(set(pitches)), 0)
    cost += 0.7 * max(5 - max(pitches) + min(pitches), 0)
    cost += 8 * max(0.4 - sum(0 < abs(step) <= 2 for step in steps) / len(steps), 0)
    cost += 8 * max(sum(a * b < 0 for a, b in pairwise(steps)) / len(steps) - 0.45, 0)
    spans = [b - a for a, b in pairwise([*onsets, ticks])]
    # A scale in even notes is an exercise, and turning round one note goes nowhere.
    scales = [
        0 < a * b <= 4 and span <= 2 for (a, b), span in zip(pairwise(steps), spans, strict=False)
    ]
    cost += 1.2 * sum(a and b for a, b in pairwise(scales))
    cost += 1.2 * max(sum(a == -b and abs(a) < 3 for a, b in pairwise(steps)) - 1, 0)
    if motif:
        # A motif has a leap to a note that matters, a rhythm, and a note to rest on.
        leaps = [abs(step) for step, span in zip(steps, spans[1:], strict=True) if span > 2]
        cost += 2.5 * (max(map(abs, steps)) < 5) + 2 * (max(leaps, default=0) < 3)
        cost += 1.5 * (max(steps) < 5) + 0.6 * max(7 - max(pitches) + min(pitches), 0)
        cost += 3 * (len(set(spans[:-1])) < 2) + 1.5 * (len(set(spans)) < 3)
        cost += 2 * (spans[-1] < max(spans)) + 2.5 * (spans[-1] < 8) + 3 * (max(spans[:-1]) > 8)
    return cost


def mood_cost(pitches: Sequence[int], mood: Mood) -> float:
    """For a line that leaps, or falls, much more or less often than its mood asks."""
    steps = [b - a for a, b in pairwise(pitches) if a != b]
    leaps, falls = sum(abs(step) > 2 for step in steps), sum(step < 0 for step in steps)
    return 0.8 * abs(leaps - mood.leaps * len(steps)) + 0.4 * abs(falls - mood.falls * len(steps))


def _among(classes: Sequence[int] | frozenset[int]) -> NDArray[np.bool_]:
    row = np.zeros(12, bool)
    row[list(classes)] = True
    return row[_CLASSES]
