"""A picture's fingerprint: twelve signed bytes for each fifth of a second.

They are the mean luma and chroma, then the nine broadest cosine patterns of the luma. Each is
averaged over its fifth of a second, but never across a cut. Scaling and compression barely move
such broad averages, and they change smoothly enough to be read between samples.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.support.arrays import Floats

# Half cycles down and across the frame. Stored cues depend on these and on the steps.
PATTERNS = ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2), (2, 1), (0, 3), (3, 0))
MEANS = 3
# The 8-bit levels in one step of each byte. Finer patterns are fainter, and get finer steps.
STEP_LEVELS = np.array([1.0, 1.0, 1.0, *(0.8 / (down + across) for down, across in PATTERNS)])
PRINT_BYTES = len(STEP_LEVELS)


def sample_count(duration_seconds: float) -> int:
    """How many samples a picture has, of motion and of its fingerprint."""
    return max(round(duration_seconds * MOTION_RATE_HZ), 1)


def sample_spans(duration_seconds: float, cut_seconds: Sequence[float]) -> tuple[Floats, Floats]:
    """The start and end of each sample: its fifth of a second, inside the shot at its middle."""
    starts = np.arange(sample_count(duration_seconds)) / MOTION_RATE_HZ
    edges = np.array([0.0, *cut_seconds, duration_seconds])
    shots = np.searchsorted(edges[1:-1], starts + 0.5 / MOTION_RATE_HZ, "right")
    ends = np.minimum(starts + 1 / MOTION_RATE_HZ, edges[shots + 1])
    return np.maximum(starts, edges[shots]), ends


def pack(steps: Floats) -> bytes:
    """Samples of shape (samples, `PRINT_BYTES`), in steps, as a `Analysis.fingerprint`."""
    return steps.round().clip(-127, 127).astype(np.int8).tobytes()


class Trace:
    """Values sampled as a fingerprint is, that can be read at any moment of the picture."""

    def __init__(self, analysis: Analysis, values: NDArray[Any] | None = None) -> None:
        cuts = analysis.hard_cut_seconds
        self.values: NDArray[Any] = np.zeros((0, 0)) if values is None else values
        self.edges = np.array([0.0, *cuts, analysis.duration_seconds])
        """Where each shot starts, and where the last one ends."""
        self.seconds: Floats = np.mean(sample_spans(analysis.duration_seconds, cuts), axis=0)
        self.firsts = np.searchsorted(self.seconds, self.edges)
        """The first sample from each edge on."""

    @classmethod
    def of(cls, analysis: Analysis) -> "Trace":
        """An analysis's fingerprint, in steps."""
        steps = np.frombuffer(analysis.fingerprint, np.int8).reshape(-1, PRINT_BYTES)
        return cls(analysis, steps.astype(float))

    def shots_at(self, seconds: Floats) -> NDArray[np.intp]:
        """The number of the shot that shows at each time."""
        return np.searchsorted(self.edges[1:-1], seconds, "right")

    def at(self, seconds: Floats) -> NDArray[Any]:
        """The values at times of any shape, between the nearest samples of the same shot."""
        shots, after = self.shots_at(seconds), np.searchsorted(self.seconds, seconds)
        first, last = self.firsts[shots], self.firsts[shots + 1] - 1
        early, late = (np.clip(index, first, last).clip(0) for index in (after - 1, after))
        apart = np.maximum(self.seconds[late] - self.seconds[early], 1e-9)
        share = ((seconds - self.seconds[early]) / apart)[..., None].astype(self.values.dtype)
        values: NDArray[Any] = self.values[early] + share * (self.values[late] - self.values[early])
        return values
