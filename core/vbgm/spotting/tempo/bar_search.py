"""The best run of phrases around one base tempo, by dynamic programming.

Time is cut into cells, `BASE_CELLS` to a beat of the base tempo. A *span* is played at one tempo:
two bars by a band, or one bar in rubato. Its beat is a whole number of cells, so nothing is ever
rounded. A state is the cell on which a span starts, how many spans of its phrase have gone,
and the beat length that led to it; its value is what the moments before it earn, less the costs.
A phrase is up to four bars, of which only the last may be short.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vbgm.music.metre import Metre
from vbgm.spotting.tempo.bends import BASE_CELLS, Bends
from vbgm.support.arrays import Floats

LEAD_IN_COST = 0.1

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Target:
    """A time, and what it is worth to have a beat, or a downbeat, within `tolerance_seconds`."""

    seconds: float
    tolerance_seconds: float
    reward: float
    downbeat_reward: float = 0.0
    phrase_reward: float = 0.0
    """For the start of a phrase, on top of both."""
    second_chord_reward: float = 0.0
    """For the beat on which a bar's chord may change, on top of `reward`."""


@dataclass(frozen=True)
class SearchLimits:
    """What the search may do."""

    metre: Metre
    bends: Bends
    beat_cells: Sequence[int]
    phrase_costs: Mapping[int, float]
    """By a phrase's number of beats. Other lengths are not allowed."""
    last_phrase_costs: Mapping[int, float]
    places: Mapping[float, float]
    """Where in a beat, from 0 to 1, a target can be met, and the share that it earns there."""
    lead_in: bool = False
    """Start up to three quarters of a beat late, to get in phase."""
    cells_before: int | None = None
    """The beat length of the music that this goes on from."""
    cells_after: int | None = None
    """That of the music that it leads into."""


class Span(NamedTuple):
    """Beats at one tempo, from a downbeat."""

    beats: int
    beat_seconds: float
    starts_phrase: bool


@dataclass(frozen=True)
class Barring:
    """Spans up to the last downbeat."""

    value: float
    beat_seconds: float
    lead_in_seconds: float
    spans: tuple[Span, ...]


def best_barring(
    targets: Sequence[Target], beat_seconds: float, stop_values: Floats, limits: SearchLimits
) -> Barring:
    """Search from second 0. `stop_values` has what a last downbeat on each cell is worth."""
    cell = beat_seconds / BASE_CELLS
    search = _Search(targets, cell, len(stop_values), limits)
    search.fill()
    closing = search.arrival_values() + stop_values
    start, spans = search.trace_back(int(closing.argmax()))
    return Barring(float(closing.max()), beat_seconds, start * cell, spans)


class _Move(NamedTuple):
    """A span, by how many others of its phrase come before it, and before the next span."""

    place: int
    next_place: int
    beats: int
    cost: float


class _Search:
    """Arrays have a row for each beat length and a column for each cell that a span can start on.

    Whole bars reach only one cell in `_stride`, so leaving out the others saves most of the work.
    """

    def __init__(
        self, targets: Sequence[Target], cell: float, cells: int, limits: SearchLimits
    ) -> None:
        self._cell, self._cells, self._limits = cell, cells, limits
        self._beats = beats = np.array(limits.beat_cells)
        longest = max(*limits.phrase_costs, *limits.last_phrase_costs)
        self._span_beats = size = min(limits.bends.span_bars * limits.metre.beats, longest)
        places = -(-longest // size)
        self._moves = [_Move(place, place + 1, size, 0.0) for place in range(places - 1)]
        self._moves += self._phrase_ends(limits.phrase_costs)
        self._last_moves = self._phrase_ends(limits.last_phrase_costs)
        self._starts = [quarter * BASE_CELLS // 4 for quarter in range(4 if limits.lead_in else 1)]
        step = gcd(*(move.beats for move in self._moves)) * gcd(*limits.beat_cells)
        self._stride = gcd(step, *self._starts)
        self._columns = -(-cells // self._stride)
        self._padded = cells + (size + 1) * int(beats[-1]) + self._stride
        self._rewards = _rewards(targets, cell, self._padded + beats[-1])
        self._earned = self._earnings()

        bends = limits.bends
        staying = bends.staying_costs(beats)
        steps = bends.step_costs(beats[:, None], beats)
        self._entry_cost = (steps + staying[:, None]).astype(np.float32)
        """For a span at the row's beat length, after one at the column's."""
        first_cost, self._exit_cost = (
            bends.step_costs(beats, np.array(other) if other else beats).astype(np.float32)
            for other in (limits.cells_before, limits.cells_after)
        )
        shape = places, len(beats), self._padded // self._stride + 1
        self._value = np.full(shape, -np.inf, np.float32)
        """Of arriving by a span at the row's beat length."""
        self._entered = self._value.copy()
        """Of going on at the row's."""
        for quarter, start in enumerate(self._starts):
            cost = LEAD_IN_COST * quarter + first_cost + staying
            self._entered[0, :, start // self._stride] = -cost

    def fill(self) -> None:
        """Find the best value of every state."""
        on_phrase, rows = self._on_columns(self._rewards[2], 0), np.arange(len(self._beats))
        advances = [self._beats * move.beats // self._stride for move in self._moves]
        # No span is shorter than a block, so a block's values are final before it is reached.
        block = int(min(each[0] for each in advances))
        for first in range(0, self._columns, block):
            span = slice(first, min(first + block, self._columns))
            entered = self._entered[:, :, span]
            ways = self._value[:, None, :, span] - self._entry_cost[:, :, None]
            np.maximum(entered, ways.max(axis=2), out=entered)
            entered[0] += on_phrase[span]
            windows = sliding_window_view(self._value, span.stop - first, axis=2, writeable=True)
            for move, advance in zip(self._moves, advances, strict=True):
                ends = move.next_place, rows, first + advance
                windows[ends] = np.maximum(windows[ends], self._played(move, span))

    def arrival_values(self) -> Floats:
        """The best value of a last downbeat on each cell, with what that downbeat itself earns."""
        values = np.full(self._padded, -np.inf, np.float32)
        values[self._starts] = -LEAD_IN_COST * np.arange(len(self._starts))
        for move in self._last_moves:
            played = self._played(move, slice(self._columns)) - self._exit_cost[:, None]
            for beat, row in zip(self._beats, played, strict=True):
                ends = self._on_columns(values, beat * move.beats)
                np.maximum(ends, row, out=ends)
        earned = self._rewards[:2, : self._cells].sum(axis=0)
        return np.asarray(values[: self._cells] + earned, np.float64)

    def trace_back(self, at: int) -> tuple[int, tuple[Span, ...]]:
        """The first cell and the spans of the best way to a last downbeat on cell `at`."""
        spans = []
        moves, costs = self._last_moves, self._exit_cost
        while at not in self._starts:
            ways: list[tuple[float, _Move, int]] = []
            for move in moves:
                columns, off_stride = np.divmod(at - move.beats * self._beats, self._stride)
                rows = np.flatnonzero((columns >= 0) & (off_stride == 0))
                states = rows, columns[rows]
                values = self._entered[move.place][states] + self._earned[move.beats][states]
                values -= costs[rows] + move.cost
                ways += zip(values.tolist(), [move] * len(rows), rows.tolist(), strict=True)
            _, move, row = max(ways)
            spans.append(Span(move.beats, float(self._beats[row] * self._cell), not move.place))
            at -= move.beats * int(self._beats[row])
            moves = [each for each in self._moves if each.next_place == move.place]
            costs = self._entry_cost[row]
        return at, tuple(reversed(spans))

    def _phrase_ends(self, costs: Mapping[int, float]) -> list[_Move]:
        places = {count: divmod(count - 1, self._span_beats) for count in costs}
        return [_Move(place, 0, rest + 1, costs[n]) for n, (place, rest) in places.items()]

    def _on_columns(self, by_cell: Values, later_cells: int) -> Values:
        """A view of the cell that comes so much later than each column's."""
        return by_cell[later_cells :: self._stride][: self._columns]

    def _earnings(self) -> dict[int, Values]:
        """By its number of beats, what a span earns from each column."""
        metre, (on_beat, on_downbeat, _, on_second_chord) = self._limits.metre, self._rewards
        extras = {0: on_downbeat, metre.second_chord_tick // metre.beat_ticks: on_second_chord}
        counts = sorted({move.beats for move in (*self._moves, *self._last_moves)})
        earnings = np.empty((len(counts), len(self._beats), self._columns), np.float32)
        for row, beat in enumerate(self._beats.tolist()):
            in_beat = np.zeros(self._padded, np.float32)
            for place, share in self._limits.places.items():
                in_beat += share * on_beat[round(beat * place) :][: self._padded]
            earned = np.zeros(self._columns, np.float32)
            for count in range(counts[-1]):
                earned += self._on_columns(in_beat, count * beat)
                if (extra := extras.get(count % metre.beats)) is not None:
                    earned += self._on_columns(extra, count * beat)
                if count + 1 in counts:
                    earnings[counts.index(count + 1), row] = earned
        return dict(zip(counts, earnings, strict=True))

    def _played(self, move: _Move, columns: slice) -> Values:
        """The values after a span that starts on each of the columns."""
        values = self._entered[move.place, :, columns] + self._earned[move.beats][:, columns]
        values -= move.cost
        return values


def _rewards(targets: Sequence[Target], cell: float, cells: int) -> Values:
    """What each of a target's four rewards earns on each cell. Half the tolerance is free."""
    rewards = np.zeros((4, cells), np.float32)
    for target in targets:
        centre, reach = target.seconds / cell, max(target.tolerance_seconds / cell, 0.6)
        near = np.arange(max(int(np.ceil(centre - reach)), 0), min(int(centre + reach) + 1, cells))
        closeness = 1 - 0.25 * (2 * np.abs(near - centre) / reach - 1).clip(0)
        extras = target.downbeat_reward, target.phrase_reward, target.second_chord_reward
        rewards[:, near] += np.outer((target.reward, *extras), closeness)
    return rewards
