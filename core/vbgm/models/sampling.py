"""Drawing one value from logits."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.models.tokens.vocabulary import NES, Vocabulary

# A value this much less likely than the best is far outside any nucleus.
_NEGLIGIBLE_NATS = 9.0


@dataclass(frozen=True)
class Sampling:
    """How freely a model chooses. docs/measures.md compares the defaults with other values."""

    temperature: float = 1.0
    top_p: float = 0.95
    guidance: float = 0.0
    """How far to lean from no genre toward the one asked for. It doubles the network's work."""


BAND_SAMPLING = Sampling()
# Game music is chromatic, and a narrower nucleus loses that. Its genres differ so little that
# one is not heard without guidance.
CHIP_SAMPLING = Sampling(top_p=0.99, guidance=2.0)


def usual_sampling(vocabulary: Vocabulary) -> Sampling:
    """For the chip, or for a band."""
    return CHIP_SAMPLING if vocabulary.parts == NES else BAND_SAMPLING


def guided(
    logits: NDArray[np.float32], plain: NDArray[np.float32], guidance: float
) -> NDArray[np.float32]:
    """Classifier-free guidance (Ho and Salimans, 2021). `plain` has the logits with no genre."""
    return logits + guidance * (logits - plain)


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


def log_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row as the logarithms of its chances."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    chances: NDArray[np.float32] = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return chances


def draw_rows(logits: NDArray[Any], rng: np.random.Generator) -> NDArray[np.int64]:
    """An index for each row, by the Gumbel-max trick."""
    indices: NDArray[np.int64] = (logits + rng.gumbel(size=logits.shape)).argmax(axis=-1)
    return indices
