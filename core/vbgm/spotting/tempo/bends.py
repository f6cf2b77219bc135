"""How far a tempo may move, and what that costs: a band's steady pulse, or a conductor's rubato.

A beat's length is a whole number of cells, `BASE_CELLS` at the base tempo. Costs are in the units
of `Target.reward`, where an ordinary cut is worth about 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.cue.parts import role_of
from vbgm.cue.sheet import ScenePlan
from vbgm.support.arrays import Floats

BASE_CELLS = 210
PHRASE_BARS = 4
# The user's hits may take the tempo about 15% either way.
_WIDEST_CELLS = range(182, 246, 2)
# For each step, and each phrase, past the usual limits. Over what cuts earn, and under a hit.
WIDE_COST = 8.0


@dataclass(frozen=True)
class Bends:
    """A way of keeping time.

    Costs grow as squares, so that a change is spread out and the tempo drifts back after it.
    """

    span_bars: int
    """The tempo holds for this many bars of a phrase at a time."""
    cells: Sequence[int]
    """The beat lengths that cuts may ask for."""
    largest_step: float
    """From one span to the next, as a ratio."""
    change_cost: float
    """For any step at all."""
    step_cost: float
    """On top of that, for the largest."""
    off_base_cost: float
    """For each span at the edge of `cells`."""

    @property
    def wide_cells(self) -> list[int]:
        """The beat lengths that the user's hits may ask for."""
        return sorted({*self.cells, *_WIDEST_CELLS})

    def step_costs(self, first: Floats, second: Floats) -> Floats:
        """For going between two beat lengths."""
        steps = np.abs(np.log(first / second)) / np.log(self.largest_step)
        costs = self.change_cost * (steps > 0) + self.step_cost * steps**2
        return np.asarray(costs + (steps > 1) * (WIDE_COST + np.abs(first - second) / 2))

    def staying_costs(self, beats: Floats) -> Floats:
        """For each span that is played at these beat lengths."""
        off_base = np.log(beats / BASE_CELLS) / np.log(self.cells[-1] / BASE_CELLS)
        wide = ~np.isin(beats, self.cells) * (WIDE_COST + 0.1 * np.abs(beats - BASE_CELLS))
        return np.asarray(self.off_base_cost * off_base**2 + wide * self.span_bars / PHRASE_BARS)


# 202 and 218 cells are the last within 4% of the base tempo. The largest step costs so much that
# it is taken only to win a cut.
STEADY = Bends(2, range(202, 219), 1.03, change_cost=0.05, step_cost=0.4, off_base_cost=0.02)
# These cells are about 10% either way. The step leaves room under 8% for making a run's end exact.
RUBATO = Bends(1, range(190, 235, 2), 1.078, change_cost=0.015, step_cost=0.2, off_base_cost=0.12)


def breathes(scene: ScenePlan) -> bool:
    """Music with no drums may follow the picture bar by bar, unless its tempo has been given."""
    one_tempo = len({*scene.tempo_range_bpm}) < 2
    return not (scene.held or one_tempo or "drums" in map(role_of, scene.instruments))
