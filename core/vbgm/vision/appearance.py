"""What the picture looks like: the look of each shot, the fingerprint and the detail."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Look
from vbgm.cue.detail import LONGEST_SECONDS, Detail, cosines, grid_for
from vbgm.cue.fingerprint import MEANS, PATTERNS, PRINT_BYTES, STEP_LEVELS, pack, sample_spans
from vbgm.support.arrays import Floats
from vbgm.vision.pictures import ActiveArea, Image, Picture

# Chroma of this many 8-bit levels is as vivid as footage gets.
VIVID_LEVELS = 40
_DOWN, _ACROSS = np.array(PATTERNS).T
_HALF_CYCLES = np.max(PATTERNS) + 1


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
        down, across = (cosines(length)[:_HALF_CYCLES] for length in picture.grey.shape)
        patterns = down @ picture.grey @ across.T / picture.grey.size**0.5
        self._prints.extend([mean - 128 for mean in cv2.mean(picture.sketch)[:MEANS]])
        self._prints.extend(patterns[_DOWN, _ACROSS].tolist())

    def looks(self, duration_seconds: float, cut_seconds: Sequence[float]) -> tuple[Look, ...]:
        """The mean look from the start, and from each cut."""
        edges = np.array([0.0, *cut_seconds, duration_seconds])
        means = _means(self._seconds, np.reshape(self._looks, (-1, 3)), edges[:-1], edges[1:])
        return tuple(
            Look(seconds, *look)
            for seconds, look in zip(edges.tolist(), means.round(3).tolist(), strict=False)
        )

    def fingerprint(self, duration_seconds: float, hard_cut_seconds: Sequence[float]) -> bytes:
        """An `Analysis.fingerprint`."""
        spans = sample_spans(duration_seconds, hard_cut_seconds)
        prints = np.reshape(self._prints, (-1, PRINT_BYTES))
        return pack(_means(self._seconds, prints, *spans) / STEP_LEVELS)


class DetailMeter:
    """Shown the pictures in order, it keeps two small images for each fifth of a second.

    The cuts are not known until the end. So each fifth is parted where it changes most, which is
    at its cut if it has one.
    """

    def __init__(self) -> None:
        self._seconds, self._images = array("d"), list[Image]()
        self._waiting: list[tuple[float, Image]] = []
        self._aspect = 1.0

    def see(self, picture: Picture) -> None:
        """Take the next picture."""
        if picture.seconds > LONGEST_SECONDS:
            return
        if self._waiting and _fifth(picture.seconds) != _fifth(self._waiting[0][0]):
            self._keep()
        self._aspect = picture.grey.shape[1] / picture.grey.shape[0]
        size = grid_for(self._aspect)[::-1]
        small = cv2.resize(picture.grey, size, interpolation=cv2.INTER_AREA)
        self._waiting.append((picture.seconds, small))

    def finish(self, duration_seconds: float, hard_cut_seconds: Sequence[float]) -> bytes:
        """An `Analysis.detail`."""
        if duration_seconds > LONGEST_SECONDS:
            return b""
        self._keep()
        spans = sample_spans(duration_seconds, hard_cut_seconds)
        rows = np.moveaxis(np.array(self._images), 1, 0)
        means = [_means(self._seconds, row, *spans).astype(np.float32) for row in rows]
        return Detail(np.stack(means, axis=1), self._aspect).packed()

    def _keep(self) -> None:
        seconds, images = zip(*self._waiting, strict=True)
        changes = [cv2.norm(*pair, cv2.NORM_L1) for pair in pairwise(images)]
        firsts = [0, 1 + changes.index(max(changes))] if changes else [0]
        for first, last in pairwise([*firsts, len(images)]):
            self._seconds.append(seconds[first])
            self._images.append(np.mean(images[first:last], axis=0).astype(np.float16))
        self._waiting = []


def _fifth(seconds: float) -> int:
    return int(seconds * MOTION_RATE_HZ + 1e-3)


def _means(seconds: Sequence[float], values: Image, starts: Floats, ends: Floats) -> Floats:
    """The mean of each span, in which a row of values counts for as long as its picture shows."""
    edges, ends = np.array([0.0, *seconds[1:]]), np.maximum(ends, starts + 1e-4)
    totals = np.cumsum(np.diff(edges, prepend=0)[:, None] * np.roll(values, 1, axis=0), axis=0)

    def total_until(times: Floats) -> Floats:
        shown = np.searchsorted(edges, times, "right") - 1
        total: Floats = totals[shown] + (times - edges[shown])[:, None] * values[shown]
        return total

    return (total_until(ends) - total_until(starts)) / (ends - starts)[:, None]
