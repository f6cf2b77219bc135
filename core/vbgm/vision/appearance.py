"""What the picture looks like: the look of each shot, and the fingerprint."""

from array import array
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from vbgm.cue.analysis import Look
from vbgm.cue.fingerprint import MEANS, PATTERNS, PRINT_BYTES, STEP_LEVELS, pack, sample_spans
from vbgm.support.arrays import Floats
from vbgm.vision.pictures import ActiveArea, Image, Picture

# Chroma of this many 8-bit levels is as vivid as footage gets.
VIVID_LEVELS = 40
_DOWN, _ACROSS = np.array(PATTERNS).T


class AppearanceMeter:
    """Shown the pictures in order, it keeps a few numbers about each."""

    def __init__(self, area: ActiveArea) -> None:
        self._area = area
        self._seconds, self._looks, self._prints = array("d"), array("f"), array("f")

    def see(self, picture: Picture) -> None:
        """Take the next picture."""
        self._seconds.append(picture.seconds)
        active = self._area.of_sketch(picture.sketch)
        luma, blue, red, _ = cv2.mean(active)
        vividness = float(np.hypot(active[..., 1] - 128, active[..., 2] - 128).mean())
        warmth = min(max((red - blue) / VIVID_LEVELS, -1), 1)
        self._looks.extend((luma / 255, min(vividness / VIVID_LEVELS, 1), warmth))
        # The whole frame is used, since the active area depends on what the edit showed before.
        height, width = picture.grey.shape
        patterns = _cosines(height) @ picture.grey @ _cosines(width).T
        self._prints.extend([mean - 128 for mean in cv2.mean(picture.sketch)[:MEANS]])
        self._prints.extend(patterns[_DOWN, _ACROSS].tolist())

    def looks(self, duration_seconds: float, cut_seconds: Sequence[float]) -> tuple[Look, ...]:
        """The mean look from the start, and from each cut."""
        edges = np.array([0.0, *cut_seconds, duration_seconds])
        means = self._means(np.reshape(self._looks, (-1, 3)), edges[:-1], edges[1:])
        return tuple(
            Look(seconds, *look)
            for seconds, look in zip(edges.tolist(), means.round(3).tolist(), strict=False)
        )

    def fingerprint(self, duration_seconds: float, hard_cut_seconds: Sequence[float]) -> bytes:
        """A `Rhythm.fingerprint`."""
        spans = sample_spans(duration_seconds, hard_cut_seconds)
        return pack(self._means(np.reshape(self._prints, (-1, PRINT_BYTES)), *spans) / STEP_LEVELS)

    def _means(self, values: Image, starts: Floats, ends: Floats) -> Floats:
        """The mean of each span, in which a picture counts for as long as it shows."""
        ends = np.maximum(ends, starts + 1e-4)
        edges = np.array([0.0, *self._seconds[1:], max(ends[-1], self._seconds[-1]) + 1])
        totals = (np.append(0, np.cumsum(column * np.diff(edges))) for column in values.T)
        sums = [np.interp(ends, edges, total) - np.interp(starts, edges, total) for total in totals]
        means: Floats = np.column_stack(sums) / (ends - starts)[:, None]
        return means


@lru_cache(maxsize=8)
def _cosines(length: int) -> Image:
    """Rows that give the RMS level of each cosine in a line of pixels."""
    half_cycles = np.arange(np.max(PATTERNS) + 1)[:, None]
    rows = np.cos(np.pi * half_cycles * (np.arange(length) + 0.5) / length)
    scaled: Image = (rows * np.where(half_cycles, 2**0.5, 1) / length).astype(np.float32)
    return scaled
