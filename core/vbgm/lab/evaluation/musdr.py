"""The CMT paper's three metrics, as MusDr defines them (Wu and Yang, 2020).

None is better for being high or low, only for being near real music's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import entropy

from vbgm.lab.evaluation.pieces import Piece
from vbgm.lab.evaluation.structureness import piece_sound, structureness

ENTROPY_BARS = 4
# MusDr divides a bar this finely. Notes on sixteenths use a quarter of the places.
PLACES_PER_BAR = 64
METRIC_TITLES = ("H 12", "H 128", "GS", "SI")


@dataclass(frozen=True)
class Metrics:
    """One piece's metrics."""

    class_entropy: float
    pitch_entropy: float
    """Over 128 pitches. The paper's 4.452 bits are more than twelve classes can hold."""
    grooving: float
    structureness: float


def metrics(piece: Piece) -> Metrics:
    """Measure a piece."""
    return Metrics(
        pitch_entropy(piece, bins=12),
        pitch_entropy(piece, bins=128),
        grooving_similarity(piece),
        structureness(piece_sound(piece)),
    )


def pitch_entropy(piece: Piece, *, bins: int) -> float:
    """The entropy in bits of the pitches of every run of `ENTROPY_BARS` that has any; the mean."""
    counts = np.array(
        [
            np.bincount([n.pitch % bins for n in piece.pitched(b)], minlength=bins)
            for b in piece.bars
        ]
    )
    width = min(ENTROPY_BARS, len(counts))
    windows = np.lib.stride_tricks.sliding_window_view(counts, width, axis=0).sum(axis=-1)
    sounding = windows[windows.any(axis=1)]
    return float(entropy(sounding, base=2, axis=1).mean()) if len(sounding) else 0.0


def grooving_similarity(piece: Piece) -> float:
    """The share of places on which two bars agree about an onset; the mean over all pairs."""
    count = len(piece.bars)
    struck = np.bincount([tick for bar in piece.bars for tick in {note.tick for note in bar}])
    differing = float((struck * (count - struck)).sum())
    return 1 - differing / PLACES_PER_BAR / max(count * (count - 1) / 2, 1)


def overall_ranks(rows: ArrayLike, real: ArrayLike) -> list[float]:
    """Each row's rank by nearness to `real`, 1 being the nearest; the mean over the columns."""
    distances = np.abs(np.subtract(rows, real))
    ranks: list[float] = (1 + (distances[:, None] > distances).sum(axis=1)).mean(axis=1).tolist()
    return ranks
