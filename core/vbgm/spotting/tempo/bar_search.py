"""The best run of phrases around one base tempo, by dynamic programming.

Time is cut into cells, `BASE_CELLS` to a beat of the base tempo. A phrase's beat is a whole number
of cells, so each step is a bend of about 0.5% and nothing is ever rounded. A state is the cell on
which a phrase starts and the beat length that led to it; its value is what the moments before it
earn, less the costs. A phrase is up to four bars at one tempo, of which only the last may be short.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vbgm.support.arrays import Floats

BASE_CELLS = 210
# 210/202 and 210/218 are the last within 4% of the base; 208/202 is a step of just under 3%.
GENTLE_CELLS, GENTLE_STEP_CELLS = range(202, 219), 6
WIDE_CELLS = (*range(182, 202, 2), *GENTLE_CELLS, *range(220, 246, 2))
# Costs are in the units of `Target.reward`, where an ordinary cut is worth about 1.
BEND_COST, BEND_STEP_COST, OFF_BASE_COST = 0.05, 0.012, 0.004
# For each phrase past the gentle limits. More than its cuts can earn, far less than a user's hit.
WIDE_COST = 8.0
LEAD_IN_COST = 0.1


@dataclass(frozen=True)
class Target:
    """A time, and what it is worth to have a beat, or a downbeat, within `tolerance_seconds`."""

    seconds: float
    tolerance_seconds: float
    reward: float
    downbeat_reward: float = 0.0
    phrase_reward: float = 0.0
    """For the start of a phrase, on top of both."""


@dataclass(frozen=True)
class SearchLimits:
    """What the search may do."""

    bar_beats: int
    beat_cells: Sequence[int]
    phrase_costs: Mapping[int, float]
    """By a phrase's number of beats. Other lengths are not allowed."""
    last_phrase_costs: Mapping[int, float]
    places: Mapping[float, float]
    """Where in a beat, from 0 to 1, a target can be met, and the share that it earns there."""
    lead_in: bool = False
    """Start up to three quarters of a beat late, to get in phase."""
    cells_before: int | None = None
    """The beat length of the phrase before the first, where a search goes on from another."""


@dataclass(frozen=True)
class Barring:
    """Phrases up to the last downbeat, each as its number of beats and the length of one."""

    value: float
    beat_seconds: float
    lead_in_seconds: float
    phrases: tuple[tuple[int, float], ...]


def best_barring(
    targets: Sequence[Target], beat_seconds: float, stop_values: Floats, limits: SearchLimits
) -> Barring:
    """Search from second 0. `stop_values` has what a last downbeat on each cell is worth."""
    cell = beat_seconds / BASE_CELLS
    search = _Search(targets, cell, len(stop_values), limits)
    search.fill()
    closing = search.arrival_values() + stop_values
    start, phrases = search.trace_back(int(closing.argmax()))
    return Barring(float(closing.max()), beat_seconds, start * cell, phrases)


class _Search:
    """Arrays have a row for each beat length and a column for each cell."""

    def __init__(
        self, targets: Sequence[Target], cell: float, cells: int, limits: SearchLimits
    ) -> None:
        self._cell, self._cells, self._limits = cell, cells, limits
        self._beats = beats = np.array(limits.beat_cells)
        self._longest = max(*limits.phrase_costs, *limits.last_phrase_costs)
        padded = cells + (self._longest + 1) * beats[-1] + 1
        self._on_beat, self._on_downbeat, self._on_phrase = _rewards(
            targets, cell, padded + beats[-1]
        )
        self._beat_earnings = np.zeros((len(beats), padded), np.float32)
        for row, beat in zip(self._beat_earnings, beats, strict=True):
            for place, share in limits.places.items():
                row += share * self._on_beat[round(beat * place) :][:padded]

        steps, off_base = np.abs(beats[:, None] - beats), np.abs(beats - BASE_CELLS)
        cost = BEND_COST * (steps > 0) + BEND_STEP_COST * steps + OFF_BASE_COST * off_base[:, None]
        cost += (steps > GENTLE_STEP_CELLS) * (WIDE_COST + steps / 2)
        cost += (~np.isin(beats, GENTLE_CELLS) * (WIDE_COST + 0.1 * off_base))[:, None]
        self._entry_cost = cost.astype(np.float32)
        """For a phrase at the row's beat length, after one at the column's."""

        self._value = np.full((len(beats), padded), -np.inf, np.float32)
        self._starts = [quarter * BASE_CELLS // 4 for quarter in range(4 if limits.lead_in else 1)]
        rows = beats == (limits.cells_before or beats)
        for quarter, start in enumerate(self._starts):
            self._value[rows, start] = -LEAD_IN_COST * quarter
        self._last_value = self._value.copy()
        """The same, where the phrase that led here is the last."""

    def fill(self) -> None:
        """Find the best value of every state."""
        limits, cells = self._limits, self._cells
        entered = np.empty((len(self._beats), cells), np.float32)
        # What a phrase of each length earns from each cell, less its cost.
        gains, last_gains, earned = {}, {}, np.zeros_like(entered) + self._on_phrase[:cells]
        for count in range(1, self._longest + 1):
            for row, beat in enumerate(self._beats * (count - 1)):
                earned[row] += self._beat_earnings[row, beat : beat + cells]
                if (count - 1) % limits.bar_beats == 0:
                    earned[row] += self._on_downbeat[beat : beat + cells]
            if count in limits.phrase_costs:
                gains[count] = earned - np.float32(limits.phrase_costs[count])
            if count in limits.last_phrase_costs:
                last_gains[count] = earned - np.float32(limits.last_phrase_costs[count])

        # No phrase is shorter than a block, so a block's values are final before it is reached.
        block = min(gains) * int(self._beats[0])
        for first in range(0, cells, block):
            span = slice(first, min(first + block, cells))
            entered[:, span] = (self._value[None, :, span] - self._entry_cost[:, :, None]).max(1)
            self._arrive(self._value, entered, gains, span)
        self._arrive(self._last_value, entered, last_gains, slice(0, cells))

    def arrival_values(self) -> Floats:
        """The best value of a last downbeat on each cell, with what that downbeat itself earns."""
        values = self._last_value[:, : self._cells].max(axis=0)
        return np.asarray(values + (self._on_beat + self._on_downbeat)[: self._cells], np.float64)

    def trace_back(self, at: int) -> tuple[int, tuple[tuple[int, float], ...]]:
        """The first cell and the phrases of the best way to a last downbeat on cell `at`."""
        row, phrases = int(self._last_value[:, at].argmax()), []
        costs = self._limits.last_phrase_costs
        while at not in self._starts:
            beat, ways = int(self._beats[row]), []
            for count, cost in costs.items():
                if (start := at - count * beat) >= 0:
                    entered = self._value[:, start] - self._entry_cost[row]
                    earned = self._on_phrase[start] + self._beat_earnings[row, start:at:beat].sum()
                    earned += self._on_downbeat[start : at : beat * self._limits.bar_beats].sum()
                    ways.append((entered.max() + earned - cost, count, entered.argmax()))
            _, count, earlier_row = max(ways)
            phrases.append((count, beat * self._cell))
            row, at, costs = int(earlier_row), at - count * beat, self._limits.phrase_costs
        return at, tuple(reversed(phrases))

    def _arrive(
        self,
        values: NDArray[np.float32],
        entered: NDArray[np.float32],
        gains: Mapping[int, NDArray[np.float32]],
        span: slice,
    ) -> None:
        """Improve `values` by every phrase that starts within `span`."""
        windows = sliding_window_view(values, span.stop - span.start, axis=1, writeable=True)
        rows = np.arange(len(values))
        for count, gain in gains.items():
            ends = rows, span.start + self._beats * count
            windows[ends] = np.maximum(windows[ends], entered[:, span] + gain[:, span])


def _rewards(targets: Sequence[Target], cell: float, cells: int) -> NDArray[np.float32]:
    """What a beat, a downbeat and a phrase earn on each cell. Half the tolerance is free."""
    rewards = np.zeros((3, cells), np.float32)
    for target in targets:
        centre, reach = target.seconds / cell, max(target.tolerance_seconds / cell, 0.6)
        near = np.arange(max(int(np.ceil(centre - reach)), 0), min(int(centre + reach) + 1, cells))
        closeness = 1 - 0.25 * (2 * np.abs(near - centre) / reach - 1).clip(0)
        worth = (target.reward, target.downbeat_reward, target.phrase_reward)
        rewards[:, near] += np.outer(worth, closeness)
    return rewards
