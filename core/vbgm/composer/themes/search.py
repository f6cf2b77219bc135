"""Writing up to eight bars of tune: many are drawn together, and the best go on.

1. Every two bars, the best few tunes so far are each continued in several ways.
2. The theme model draws each note's length and pitch, less `melody_costs`. A bar that follows an
   earlier one has its rhythm, and a sequence is drawn towards its outline too.
3. The tune stays under a ceiling until its peak, and does not reach that again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from vbgm.composer.bar_notes import DEGREES, BarNote
from vbgm.composer.forms import COPY, FRAGMENT, REPEAT, SEQUENCE
from vbgm.composer.phrases import CADENCE, CLOSE, HALF_CLOSE
from vbgm.composer.themes.melody_costs import (
    NEVER,
    Counterpoint,
    Line,
    hook_cost,
    mood_cost,
    outline_costs,
    shape_cost,
)
from vbgm.cue.moods import Mood
from vbgm.cue.plan import Closeness
from vbgm.models.sampling import draw_rows, log_softmax
from vbgm.models.themes.facts import (
    MAX_SPAN,
    NO_PITCH,
    PITCHES,
    ChordTrack,
    Ints,
    ThemeBar,
    pitch_index,
)
from vbgm.models.themes.network import States, ThemeModel
from vbgm.music.metre import METRES, TICKS_PER_BAR
from vbgm.support.arrays import Floats

# How many tunes are drawn together, and how many go on after each two bars. Twice as many start.
DRAWN, KEPT = 96, 10
# How much the model's own liking counts in choosing, against the costs.
LIKING_SHARE = 0.12
# In semitones from the tune's middle: its floor, its ceiling, and the highest peak.
FLOOR, CEILING, HIGHEST_PEAK = -6, 6, 9
# A peak lasts at least this many ticks.
PEAK_TICKS = 4
# This grid has the eighths, and the sixteenths that dotted eighths lead to.
DOTTED = 0
_SPANS = np.arange(2 * TICKS_PER_BAR + 1)


@dataclass(frozen=True)
class TuneBar:
    """What is asked of one bar."""

    under: ThemeBar
    most_notes: int
    grid_ticks: int
    closeness: int = Closeness.FREE
    source: int | Sequence[BarNote] = ()
    """What it follows: the index of an earlier one among these, or another's notes."""
    closes: bool = False
    """It is the tonic, and nothing more."""
    lift: int = 0
    """How many semitones above the tune's middle it lies."""


@dataclass(frozen=True)
class TuneRequest:
    """Some bars in a row, in one setting. Pitches are in the home key."""

    bars: Sequence[TuneBar]
    metre: str
    tonic: int
    facts: Ints
    middle_pitch: int
    highest_pitch: int
    pace: float
    """Notes in sixteen ticks."""
    mood: Mood
    syncopated: bool = False
    """Its motif has to push against the beat."""
    upbeat: bool = False
    """Its motif starts after the bar does."""
    pentatonic: bool = False
    peak_places: tuple[int, ...] = ()
    """It peaks in the first bar that is at one of these places, and repeats no other."""
    first_theme: Sequence[Sequence[BarNote]] = ()
    """The bars of a theme that it has to rise above, and to differ from in rhythm."""


@dataclass
class _Tunes:
    """Those being written, a row for each."""

    states: States
    grid: Ints
    """The pitch that starts on each tick."""
    onsets: Ints
    """Where the next note starts."""
    last: Ints
    """The last note's onset, its pitch, the interval to it, and the interval before that."""
    peaked: NDArray[np.bool_]
    costs: Floats

    def rows(self, chosen: Ints) -> "_Tunes":
        return _Tunes(*(each[chosen] for each in vars(self).values()))


def write_tunes(
    model: ThemeModel, request: TuneRequest, rng: np.random.Generator
) -> Iterator[list[list[BarNote]]]:
    """A few tunes, the best first, each as the notes of its bars. A note lasts until the next."""
    return _Search(model, request, rng).best()


class _Search:
    def __init__(self, model: ThemeModel, request: TuneRequest, rng: np.random.Generator) -> None:
        self._model, self._request, self._rng, self._bars = model, request, rng, request.bars
        self._track = ChordTrack([bar.under for bar in request.bars], request.metre)
        self._starts = self._track.starts
        self._counterpoint = Counterpoint(self._track, request.tonic, pentatonic=request.pentatonic)
        self._piece = model.summed("tune", request.facts)
        free = (
            at for at, bar in enumerate(self._bars) if at and bar.closeness not in (COPY, REPEAT)
        )
        self._peak = next(
            (at for at in free if self._bars[at].under.place in request.peak_places), None
        )
        self._to_beat = max((n.pitch for bar in request.first_theme for n in bar), default=0)

    def best(self) -> Iterator[list[list[BarNote]]]:
        tunes = _Tunes(
            self._model.start("tune", 1),
            np.zeros((1, self._starts[-1]), np.int64),
            np.zeros(1, np.int64),
            np.array([[0, NO_PITCH, 0, 0]]),
            np.zeros(1, bool),
            np.zeros(1),
        )
        for first in range(0, len(self._bars), 2):
            pair = range(first, min(first + 2, len(self._bars)))
            if any(bar.closeness != Closeness.EXACT for bar in self._bars[first : first + 3]):
                tunes = tunes.rows(np.arange(DRAWN * (1 if first else 2)) % len(tunes.costs))
            if not first:
                every = np.arange(len(tunes.costs))
                self._advance(tunes, every, np.full(len(every), -1))
                tunes.onsets = self._spans(tunes, every, -1, *self._open_ticks(tunes, 0))
            for at in pair:
                self._write_bar(tunes, at)
            self._judge(tunes, pair)
            ranked = np.argsort(tunes.costs, kind="stable").tolist()
            distinct = {tunes.grid[row].tobytes(): row for row in reversed(ranked)}.values()
            tunes = tunes.rows(np.array(sorted(distinct, key=ranked.index)[:KEPT]))
        return map(self._notes, tunes.grid)

    def _notes(self, grid: Ints) -> list[list[BarNote]]:
        onsets = np.flatnonzero(grid)
        bars: list[list[BarNote]] = [[] for _ in self._bars]
        for onset, span in zip(onsets, np.diff(onsets, append=self._starts[-1]), strict=True):
            tick, pitch = self._track.into_bar[onset], grid[onset]
            bars[self._track.bar_of[onset]].append(BarNote(int(tick), int(pitch), int(span)))
        return bars

    def _followed(self, tunes: _Tunes, at: int) -> Ints:
        """For each tune, the pitch on each tick of the bar that this one follows."""
        bar = self._bars[at]
        pitches = np.zeros((len(tunes.costs), bar.under.ticks), np.int64)
        if isinstance(bar.source, int):
            own = tunes.grid[:, self._starts[bar.source] : self._starts[bar.source + 1]]
            pitches[:, : own.shape[1]] = own[:, : bar.under.ticks]
        else:
            for note in bar.source:
                pitches[:, note.tick : note.tick + 1] = note.pitch
        metre = METRES[self._request.metre]
        if bar.closeness == FRAGMENT and bar.under.place == HALF_CLOSE:
            pitches[:, metre.second_chord_tick + 1 :] = 0
        elif bar.closeness == FRAGMENT and bar.under.ticks == metre.ticks and metre.beats != 3:
            head = pitches[:, : metre.ticks // 2]
            # It presses upwards, but comes down to a cadence.
            again = (head + (-2 if bar.under.place == CADENCE else 2)) * (head > 0)
            counts = np.count_nonzero(head, axis=1, keepdims=True)
            enough = (counts > 1) & (2 * counts <= bar.most_notes + 1)
            pitches = np.where(enough, np.hstack([head, again]), pitches)
        return pitches

    def _open_ticks(self, tunes: _Tunes, at: int) -> tuple[NDArray[np.bool_], Floats]:
        """Where each tune must start a note in a bar, and what it costs to start one elsewhere."""
        if at == len(self._bars):
            return np.ones((len(tunes.costs), 1), bool), np.zeros((len(tunes.costs), 1))
        bar, metre = self._bars[at], METRES[self._request.metre]
        ticks, must = np.arange(bar.under.ticks), self._followed(tunes, at) > 0
        costs = NEVER * (ticks % max(bar.grid_ticks, 1) > 0) + 0.6 * (ticks % 2)
        # A motif and a phrase each end on a note that has time to sound.
        if bar.under.place in (HALF_CLOSE, CLOSE):
            costs += NEVER * (ticks > metre.ticks // 2) + 1.0 * (ticks > metre.ticks // 4)
        elif bar.under.place == 1:
            costs += NEVER * (ticks > metre.ticks - 6) + 1.0 * (ticks > metre.ticks // 2)
        if bar.closes:
            must = np.broadcast_to(ticks == 0, must.shape)
        return must, np.where(must.any(axis=1, keepdims=True), NEVER * ~must, costs)

    def _write_bar(self, tunes: _Tunes, at: int) -> None:
        start, end = self._starts[at : at + 2]
        # If the next bar follows this one, it has to know already where this one starts.
        starting = np.flatnonzero(tunes.onsets < end)
        tunes.grid[starting, tunes.onsets[starting]] = 1
        must, costs = (
            np.hstack(pair)
            for pair in zip(
                self._open_ticks(tunes, at), self._open_ticks(tunes, at + 1), strict=True
            )
        )
        tunes.grid[starting, tunes.onsets[starting]] = 0
        followed = self._followed(tunes, at)
        while len(rows := np.flatnonzero(tunes.onsets < end)):
            onsets, line = tunes.onsets[rows], Line(*tunes.last[rows].T)
            self._advance(tunes, rows, onsets - line.onsets)
            spans = self._spans(tunes, rows, at, must, costs)
            facts = self._track.pitch_facts(onsets, line.pitches, spans)
            liking = log_softmax(self._model.pitch_logits(tunes.states[rows], facts))
            pitch_costs = self._pitch_costs(tunes, rows, at, spans, followed[rows])
            if self._bars[at].closeness == Closeness.EXACT:
                pitches = followed[rows, onsets - start]
            else:
                pitches = PITCHES[draw_rows(liking - pitch_costs, self._rng)]
            picked = np.arange(len(rows)), pitch_index(pitches)
            tunes.costs[rows] += pitch_costs[picked] - LIKING_SHARE * (liking[picked] + 1.5)
            if at == self._peak:
                tunes.peaked[rows] |= (pitches > self._top(tunes, rows)) & (spans >= PEAK_TICKS)
            intervals = (pitches - line.pitches) * (line.pitches != NO_PITCH)
            tunes.last[rows] = np.column_stack([onsets, pitches, intervals, line.intervals])
            tunes.grid[rows, onsets], tunes.onsets[rows] = pitches, onsets + spans

    def _advance(self, tunes: _Tunes, rows: Ints, spans: Ints) -> None:
        _, pitches, intervals, _ = tunes.last[rows].T
        facts = self._track.note_facts(tunes.onsets[rows], pitches, intervals, spans)
        # Tunes that have been the same so far take the step once.
        keys = np.column_stack([tunes.states[rows, :4], facts])
        _, first, which = np.unique(
            keys.view(f"V{keys[0].nbytes}").ravel(), return_index=True, return_inverse=True
        )
        inputs = self._model.summed("tune", facts[first]) + self._piece
        tunes.states[rows] = self._model.step("tune", tunes.states[rows[first]], inputs)[which]

    def _spans(
        self, tunes: _Tunes, rows: Ints, at: int, must: NDArray[np.bool_], tick_costs: Floats
    ) -> Ints:
        """How long until each tune's next note. With `at` -1, until its first."""
        start = self._starts[max(at, 0)]
        length, index = self._starts[at + 1] - start, rows[:, None]
        here = tunes.onsets[rows, None] - start
        ticks = (here + _SPANS).clip(max=must.shape[1] - 1)
        required = must[index, ticks] & (at < 0 or _SPANS > 0)
        costs = tick_costs[index, ticks] + 9 * NEVER * (required.cumsum(axis=1) > required)
        costs += 9 * NEVER * ((here + _SPANS >= must.shape[1]) | ((_SPANS == 0) & (at >= 0)))
        if at + 1 < len(self._bars):
            # A motif starts within its first beat, and no bar is silent for more than its half.
            late = (ticks - length).clip(0) * ~must[index, ticks]
            opens = at < 0 or not self._bars[at + 1].under.place % 2
            costs += (0.8 if opens else 0.2) * (late > 0) + NEVER * (late > (4 if opens else 6))
            costs += 6 * (late == 0) * (at < 0 and self._request.upbeat) * ~required
        if at >= 0:
            count = np.count_nonzero(tunes.grid[rows, start : start + length], axis=1)[:, None]
            full = count + 1 >= self._bars[at].most_notes
            costs += NEVER * (full & (ticks < length) & ~required)
            # A lone sixteenth off the beat is a stumble.
            odd = (here % 2 == 1) & ~np.isin(_SPANS, (1, 3))
            costs += 6 * (odd | ((here % 2 == 0) & (_SPANS % 2 == 1) & (_SPANS > 3))) * ~required
            if self._bars[at].grid_ticks == DOTTED:
                costs += NEVER * (here % 2 == 0) * (_SPANS == 1) * ~required
        liking = log_softmax(self._model.span_logits(tunes.states[rows]))[
            :, _SPANS.clip(max=MAX_SPAN)
        ]
        spans = draw_rows(liking.clip(-12) - costs, self._rng)
        tunes.costs[rows] += costs[np.arange(len(rows)), spans]
        return spans

    def _pitch_costs(
        self, tunes: _Tunes, rows: Ints, at: int, spans: Ints, followed: Ints
    ) -> Floats:
        bar, request, counterpoint = self._bars[at], self._request, self._counterpoint
        onsets, line = tunes.onsets[rows], Line(*tunes.last[rows].T)
        costs = counterpoint.costs(onsets, spans, line)
        is_last = (onsets + spans >= self._starts[at + 1])[:, None]
        if bar.closes:
            costs += counterpoint.closing_costs(line)
        elif at + 1 < len(self._bars) and self._bars[at + 1].closes:
            costs += is_last * counterpoint.approach_costs()
        elif bar.under.place in (HALF_CLOSE, CLOSE):
            costs += is_last * counterpoint.half_close_costs()
        if bar.closeness in (SEQUENCE, FRAGMENT):
            tick, each = onsets - self._starts[at], np.arange(len(rows))
            before = line.onsets - self._starts[at]
            inside = (before >= 0) & (line.pitches != NO_PITCH)
            steps = DEGREES[followed[each, tick]] - DEGREES[followed[each, before.clip(0)]]
            costs += outline_costs(line.pitches, np.where(inside, steps, np.nan))
            # A sequence starts on another note, and in a theme that climbs, on a higher one.
            rise = PITCHES - followed[each, tick][:, None]
            climbs = bool(request.first_theme) and bar.under.place < HALF_CLOSE
            costs += 5 * ~inside[:, None] * ((rise == 0) | (climbs & (rise < 0)))
        elif bar.closeness == REPEAT:
            same = followed[np.arange(len(rows)), onsets - self._starts[at]][:, None]
            costs += 2.5 * (same != PITCHES) + 0.8 * (np.abs(PITCHES - same) - 2).clip(0)

        height, top = PITCHES - request.middle_pitch, self._top(tunes, rows)[:, None]
        costs += 4 * (FLOOR + bar.lift - height).clip(0) + NEVER * (request.highest_pitch < PITCHES)
        peaked = tunes.peaked[rows, None]
        if at == self._peak:
            rise = PITCHES - top
            costs += 4 * (height - HIGHEST_PEAK).clip(0) + 3 * (rise > 5)
            # A peak is climbed to, and is not jumped at.
            costs += 1.5 * (rise > 0) * (PITCHES - line.pitches[:, None] - 5).clip(0)
            held = (spans >= PEAK_TICKS)[:, None]
            costs += (rise > 0) * np.where(held & ~peaked, -6.0, 1.5 + 4 * peaked)
            # The line climbs towards a peak that it has not yet reached.
            costs += 0.25 * ~peaked * (-rise).clip(0, 8) * (rise < 0) - 0.8 * ~peaked
            costs += 4 * peaked * (rise == 0)
        else:
            ceiling = min(request.middle_pitch + bar.lift + CEILING, request.highest_pitch - 3)
            costs += np.where(peaked, 5 * (top <= PITCHES), 5 * (PITCHES - ceiling).clip(0))
        if at + 1 < len(self._bars) and self._bars[at + 1].closes:
            # It comes down to the tonic that is nearest to its middle.
            home = request.middle_pitch + (request.tonic - request.middle_pitch + 7) % 12 - 7
            left = (self._starts[at + 1] - onsets - spans).clip(0)[:, None]
            costs += 0.8 * (np.abs(PITCHES - home) - 3 - left / 2).clip(0)
        # The line comes down from its peak by step.
        falling = peaked & (line.pitches[:, None] >= top - 4)
        total: Floats = costs + 1.2 * falling * (line.pitches[:, None] - PITCHES - 3).clip(0)
        return total

    def _top(self, tunes: _Tunes, rows: Ints) -> Ints:
        """The pitch that a peak has to pass."""
        request = self._request
        to_beat = min(
            self._to_beat, request.highest_pitch - 2, request.middle_pitch + HIGHEST_PEAK - 2
        )
        highest: Ints = tunes.grid[rows].max(axis=1).clip(to_beat)
        return highest

    def _judge(self, tunes: _Tunes, pair: range) -> None:
        bars, (start, end) = (
            self._bars[pair.start : pair.stop],
            np.take(self._starts, [pair.start, pair.stop]),
        )
        if self._peak in pair:
            tunes.costs += 5 * ~tunes.peaked
        request = self._request
        if all(bar.closeness == Closeness.EXACT for bar in bars):
            return
        rests = bars[-1].closes or bars[-1].under.place in (HALF_CLOSE, CLOSE)
        notes = self._request.pace * (end - start) / TICKS_PER_BAR * (0.8 if rests else 1)
        middle = request.middle_pitch + fmean(bar.lift for bar in bars)
        motif = len(bars) == 2 and bars[0].closeness == Closeness.FREE and not pair.start
        for row, grid in enumerate(tunes.grid[:, start:end].tolist()):
            onsets = [tick for tick, pitch in enumerate(grid) if pitch]
            pitches = [grid[tick] for tick in onsets]
            tunes.costs[row] += shape_cost(onsets, pitches, len(grid), notes, motif=motif)
            tunes.costs[row] += mood_cost(pitches, request.mood)
            away = abs(fmean(pitches) - middle) if pitches else 0
            tunes.costs[row] += 1.2 * max(away - 1.5 - 2 * rests, 0)
            # A phrase that ends on one bare note has stopped, and not arrived.
            bare = bars[-1].under.place == HALF_CLOSE and bars[-1].most_notes > 3
            tunes.costs[row] += 2 * bare * (np.count_nonzero(grid[-bars[-1].under.ticks :]) < 2)
            if motif:
                first = [{note.tick for note in bar} for bar in request.first_theme]
                tunes.costs[row] += hook_cost(
                    onsets, len(grid), METRES[request.metre], first, syncopated=request.syncopated
                )
