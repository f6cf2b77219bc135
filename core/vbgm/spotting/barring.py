"""The best run of bars around one base tempo, by dynamic programming.

Time is cut into cells, `BASE_CELLS` to a beat of the base tempo. A bar's beat is a whole number of
cells, so each step is a bend of about 1% and nothing is ever rounded. A state is a downbeat's cell
and the beat length that led to it; its value is what the moments before it earn, less the costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BASE_CELLS = 105
# 105/101 and 105/109 are the last within 4% of the base; 104/101 is a step of just under 3%.
GENTLE_CELLS, GENTLE_STEP_CELLS = range(101, 110), 3
WIDE_CELLS = range(90, 123)
# Costs are in the units of `Target.reward`, where an ordinary cut is worth about 1.
BEND_COST, BEND_STEP_COST, OFF_BASE_COST = 0.03, 0.02, 0.001
# For each bar past the gentle limits. More than the cuts in a bar can earn, far less than a user's hit.
WIDE_COST = 6.0
OFF_BEAT_SHARE = 0.6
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
    cell, cells = cell_seconds(base_bpm), len(last_downbeat_value)
    beats = np.array(freedom.beat_cells)
    padded = cells + 4 * beats[-1] + 1
    on_beat, on_downbeat = _rewards(targets, cell, padded)
    steps = np.abs(beats[:, None] - beats)
    change_cost = (
        (steps > 0) * BEND_COST
        + steps * BEND_STEP_COST
        + (steps > GENTLE_STEP_CELLS) * (WIDE_COST + steps)
    )
    off_base = np.abs(beats - BASE_CELLS)
    bar_cost = OFF_BASE_COST * off_base + ~np.isin(beats, GENTLE_CELLS) * (
        WIDE_COST + 0.1 * off_base
    )
    eighths = (beats[:, None] * np.arange(8) // 2)[:, :, None]
    eighth_shares = np.tile([1.0, OFF_BEAT_SHARE], 4)[:, None]

    value = np.full((len(beats), padded), -np.inf, np.float32)
    came_from, bar_beats = (np.zeros(value.shape, np.int8) for _ in range(2))
    lead_ins = {
        round(ticks * BASE_CELLS / 4): ticks for ticks in range(4 if freedom.lead_in else 1)
    }
    for start, ticks in lead_ins.items():
        value[:, start] = -LEAD_IN_COST * ticks

    # No bar is shorter than a block, so a block's values are final before it is reached.
    block, rows = min(freedom.bar_beats) * beats[0], np.arange(len(beats))[:, None]
    for first in range(0, cells, block):
        starts = np.arange(first, min(first + block, cells))
        options = value[None, :, starts] - change_cost[:, :, None].astype(np.float32)
        source = options.argmax(axis=1)
        entered = options.max(axis=1) + on_downbeat[starts] - bar_cost[:, None]
        earned = (on_beat[starts + eighths] * eighth_shares).cumsum(axis=1)
        for count in freedom.bar_beats:
            total = (
                entered
                + earned[:, 2 * count - 1]
                - freedom.short_bar_cost * (count < 4) * (1 + (count < 2))
            )
            ends = starts + count * beats[:, None]
            better = total > value[rows, ends]
            where = (better.nonzero()[0], ends[better])
            value[where], came_from[where], bar_beats[where] = total[better], source[better], count

    closing = value[:, :cells].max(axis=0) + last_downbeat_value + (on_beat + on_downbeat)[:cells]
    at = int(closing.argmax())
    level, bars = int(value[:, at].argmax()), []
    while count := int(bar_beats[level, at]):
        bars.append((count, float(beats[level] * cell)))
        level, at = int(came_from[level, at]), at - count * int(beats[level])
    return Barring(float(closing.max()), base_bpm, lead_ins.get(at, 0), tuple(reversed(bars)))


def _rewards(targets: Sequence[Target], cell: float, cells: int) -> tuple[Floats, Floats]:
    """What a beat earns on each cell, and what a downbeat earns besides. Nearer is better."""
    on_beat, on_downbeat = np.zeros(cells), np.zeros(cells)
    for target in targets:
        centre, reach = target.seconds / cell, max(target.tolerance_seconds / cell, 0.6)
        near = np.arange(max(int(np.ceil(centre - reach)), 0), min(int(centre + reach) + 1, cells))
        closeness = 1 - 0.3 * np.abs(near - centre) / reach
        on_beat[near] += target.reward * closeness
        on_downbeat[near] += target.downbeat_reward * closeness
    return on_beat, on_downbeat
