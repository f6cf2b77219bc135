"""Drawing one value from logits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Sampling:
    """How freely the model chooses. The defaults put the measures within real songs' range."""

    temperature: float = 1.0
    top_p: float = 0.92
    clash_penalty: float = 0.8
    """Taken off the logit of a pitch a semitone from one that is sounding."""
    monotony_penalty: float = 1.3
    """Taken off the lead's last pitch. Songs repeat notes to carry words, and cues have none."""
    low_lead_penalty: float = 0.25
    """For each semitone that the lead goes below middle C, where the chords would bury it."""


def draw(logits: NDArray[np.float32], sampling: Sampling, rng: np.random.Generator) -> int:
    """An index, by temperature and nucleus sampling (Holtzman et al., 2020)."""
    order = (-logits).argsort()
    mass = np.exp((logits[order] - logits[order[0]]) / sampling.temperature).cumsum()
    nucleus = mass[mass.searchsorted(sampling.top_p * mass[-1])]
    return int(order[mass.searchsorted(rng.random() * nucleus)])


def log_probability(logits: NDArray[np.float32], index: int) -> float:
    """The log of the softmax at `index`."""
    return float(logits[index] - np.logaddexp.reduce(logits))
