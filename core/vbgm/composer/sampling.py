"""Drawing one value from logits."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

# A value this much less likely than the best is far outside any nucleus.
_NEGLIGIBLE_NATS = 9.0


@dataclass(frozen=True)
class Sampling:
    """How freely the model chooses. The defaults put the measures within real songs' range."""

    temperature: float = 1.0
    top_p: float = 0.92
    clash_penalty: float = 0.8
    """Taken off the logit of a pitch a semitone from one that is sounding."""
    monotony_penalty: float = 1.3
    """Taken off the lead's last pitch. Songs repeat notes to carry words, and cues have none."""
    crossing_penalty: float = 0.25
    """For each semitone that the lead dips among the chords, or that they rise to bury it."""
    stray_penalty: float = 2.0
    """What notes outside both key and chord, as a share of a bar's, count against the bar."""
    drum_temperature: float = 0.7
    """For which drum is struck. A drummer who chooses freely seems to lose the pattern."""


BAND_SAMPLING = Sampling()
# Game music is chromatic, and its three voices never sound a cluster.
CHIP_SAMPLING = Sampling(top_p=0.99, clash_penalty=0.0, stray_penalty=0.0, drum_temperature=1.0)


def draw(logits: NDArray[np.float32], sampling: Sampling, rng: np.random.Generator) -> int:
    """An index, by temperature and nucleus sampling (Holtzman et al., 2020)."""
    # Most choices are among a handful of values, for which lists are quicker than arrays.
    values = logits.tolist()
    best = max(values)
    floor = best - _NEGLIGIBLE_NATS * sampling.temperature
    ranked = sorted([(best - value, index) for index, value in enumerate(values) if value > floor])
    mass = list(accumulate([math.exp(-gap / sampling.temperature) for gap, _ in ranked]))
    nucleus = mass[bisect_left(mass, sampling.top_p * mass[-1])]
    return ranked[bisect_left(mass, rng.random() * nucleus)][1]


def log_probability(logits: NDArray[np.float32], index: int) -> float:
    """The log of the softmax at `index`."""
    return float(logits[index] - np.logaddexp.reduce(logits))
