"""The best run of bars around one base tempo, by dynamic programming.

Time is cut into cells, `BASE_CELLS` to a beat of the base tempo. A bar's beat is a whole number of
cells, so each step is a bend of about 1% and nothing is ever rounded. A state is a downbeat's cell
and the beat length that led to it; its value is what the moments before it earn, less the costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.arrays import Floats

BASE_CELLS = 105
# 105/101 and 105/109 are the last within 4% of the base; 104/101 is a step of just under 3%.
GENTLE_CELLS, GENTLE_STEP_CELLS = range(101, 110), 3
WIDE_CELLS = range(90, 123)
# Costs are in the units of `Target.reward`, where an ordinary cut is worth about 1.
BEND_COST, BEND_STEP_COST, OFF_BASE_COST = 0.05, 0.025, 0.002
# For each bar past the gentle limits. More than its cuts can earn, far less than a user's hit.
WIDE_COST = 6.0
# What a target earns on each sixteenth of a beat, as a share of its reward.
TICK_SHARES = (1.0, 0.25, 0.7, 0.25)
LEAD_IN_COST = 0.1


@dataclass(frozen=True)
class Target:
    """A time, and what it is worth to have a beat, or a downbeat, within `tolerance_seconds`."""

    seconds: float
    tolerance_seconds: float
    reward: float
    downbeat_reward: float = 0.0


@dataclass(frozen=True)
class Freedom:
    """What the search may do."""

    beat_cells: range
    short_bar_cost: float
    bar_beats: tuple[int, ...] = (4, 3, 2)
    lead_in: bool = False
    """Start up to three ticks late, to get in phase."""


@dataclass(frozen=True)
class Barring:
    """Bars up to the last downbeat, each as its number of beats and the length of one."""

    value: float
    base_bpm: float
    lead_in_ticks: int
    bars: tuple[tuple[int, float], ...]


def cell_seconds(base_bpm: float) -> float:
    """The length of a cell."""
    return 60 / base_bpm / BASE_CELLS


def best_barring(
    targets: Sequence[Target], base_bpm: float, last_downbeat_value: Floats, freedom: Freedom
) -> Barring:
    """Search from second 0. `last_downbeat_value` has what stopping on each cell is worth."""
    search = _Search(targets, cell_seconds(base_bpm), len(last_downbeat_value), freedom)
    search.fill()
    closing = search.arrival_values() + last_downbeat_value
    lead_in_ticks, bars = search.trace_back(int(closing.argmax()))
    return Barring(float(closing.max()), base_bpm, lead_in_ticks, bars)


class _Search:
    """Arrays have a row for each beat length and a column for each cell."""

    def __init__(
        self, targets: Sequence[Target], cell: float, cells: int, freedom: Freedom
    ) -> None:
        self._cell, self._cells, self._freedom = cell, cells, freedom
        self._beats = beats = np.array(freedom.beat_cells)
        padded = cells + 4 * beats[-1] + 1
        self._on_tick, self._on_downbeat = _rewards(targets, cell, padded + beats[-1])
        self._beat_earnings = np.zeros((len(beats), padded), np.float32)
        for row, beat in zip(self._beat_earnings, beats, strict=True):
            for tick, share in enumerate(TICK_SHARES):
                row += share * self._on_tick[(beat * tick + 2) // 4 :][:padded]

        steps, off_base = np.abs(beats[:, None] - beats), np.abs(beats - BASE_CELLS)
        change_cost = (
            BEND_COST * (steps > 0) + BEND_STEP_COST * steps + OFF_BASE_COST * off_base[:, None]
        )
        change_cost += (steps > GENTLE_STEP_CELLS) * (WIDE_COST + steps)
        change_cost += (~np.isin(beats, GENTLE_CELLS) * (WIDE_COST + 0.1 * off_base))[:, None]
        self._entry_cost = change_cost.astype(np.float32)
        """For a bar at the row's beat length, after one at the column's."""

        self._value = np.full((len(beats), padded), -np.inf, np.float32)
        lead_ins = range(4 if freedom.lead_in else 1)
        self._lead_in_ticks = {round(ticks * BASE_CELLS / 4): ticks for ticks in lead_ins}
        for start, ticks in self._lead_in_ticks.items():
            self._value[:, start] = -LEAD_IN_COST * ticks

    def fill(self) -> None:
        """Find the best value of every state."""
        # No bar is shorter than a block, so a block's values are final before it is reached.
        block = min(self._freedom.bar_beats) * self._beats[0]
        earnings = [self._beats_later(self._beat_earnings, count) for count in range(4)]
        arrivals = {
            count: self._beats_later(self._value, count) for count in self._freedom.bar_beats
        }
        for first in range(0, self._cells, block):
            starts = slice(first, min(first + block, self._cells))
            total = (self._value[None, :, starts] - self._entry_cost[:, :, None]).max(axis=1)
            total += self._on_downbeat[starts]
            for count, earned in enumerate(earnings, start=1):
                total += earned[:, starts]
                if count in arrivals:
                    ends = arrivals[count][:, starts]
                    np.maximum(ends, total - self._length_cost(count), out=ends)

    def arrival_values(self) -> Floats:
        """The best value of a downbeat on each cell, with what that downbeat itself earns."""
        values = self._value[:, : self._cells].max(axis=0)
        return np.asarray(values + (self._on_tick + self._on_downbeat)[: self._cells], np.float64)

    def trace_back(self, at: int) -> tuple[int, tuple[tuple[int, float], ...]]:
        """The lead-in and the bars of the best way to a downbeat on cell `at`."""
        row, bars = int(self._value[:, at].argmax()), []
        while at not in self._lead_in_ticks:
            beat, ways = int(self._beats[row]), []
            for count in self._freedom.bar_beats:
                if (start := at - count * beat) >= 0:
                    entered = self._value[:, start] - self._entry_cost[row]
                    earned = (
                        self._beat_earnings[row, start:at:beat].sum() + self._on_downbeat[start]
                    )
                    ways.append(
                        (entered.max() + earned - self._length_cost(count), count, entered.argmax())
                    )
            _, count, earlier_row = max(ways)
            bars.append((count, beat * self._cell))
            row, at = int(earlier_row), at - count * beat
        return self._lead_in_ticks[at], tuple(reversed(bars))

    def _length_cost(self, beats: int) -> float:
        return self._freedom.short_bar_cost * ((beats < 4) + (beats < 2))

    def _beats_later(self, array: NDArray[np.float32], count: int) -> NDArray[np.float32]:
        """A view in which each row has moved left by `count` of its own beats."""
        row_bytes, cell_bytes = array.strides
        return np.lib.stride_tricks.as_strided(
            array[:, count * self._beats[0] :],
            (len(array), self._cells),
            (row_bytes + count * cell_bytes, cell_bytes),
        )


def _rewards(
    targets: Sequence[Target], cell: float, cells: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """What a beat earns on each cell, and a downbeat besides. Half the tolerance is free."""
    on_beat, on_downbeat = np.zeros(cells, np.float32), np.zeros(cells, np.float32)
    for target in targets:
        centre, reach = target.seconds / cell, max(target.tolerance_seconds / cell, 0.6)
        near = np.arange(max(int(np.ceil(centre - reach)), 0), min(int(centre + reach) + 1, cells))
        closeness = 1 - 0.25 * (2 * np.abs(near - centre) / reach - 1).clip(0)
        on_beat[near] += target.reward * closeness
        on_downbeat[near] += target.downbeat_reward * closeness
    return on_beat, on_downbeat
