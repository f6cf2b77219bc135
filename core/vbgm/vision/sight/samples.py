"""The few stills of a picture that sight looks at, since each costs as much as seconds of video.

1. Leave out black frames and plain titles, unless the picture is little else.
2. Join neighbouring stills that look alike into stretches, until few enough are left (Ward, 1963).
3. Let each stretch be stood for by a still that is both typical of it and full of detail.
"""

from bisect import bisect_right
from collections.abc import Sequence

import cv2
import numpy as np

from vbgm.cue.analysis import Analysis
from vbgm.support.arrays import Floats
from vbgm.vision.pictures import Image

SIDE_PIXELS = 224
# A clip of up to this length gets this many. Their number grows as the root of the length, to 44
# in an hour.
CLIP_SECONDS, CLIP_SAMPLES = 30, 4
MIN_SAMPLES = 2
# Stretches whose colours differ by less than this, in 8-bit levels, need no sample each.
ALIKE_LEVELS = 6
# A still is plain if under this share of it differs from its median by this many levels.
PLAIN_SHARE, PLAIN_LEVELS = 0.12, 12
# With fewer stills than this share that are not plain, the picture is slides, a screen or night.
MIN_FULL_SHARE = 0.3
_GRID = (8, 8)


def choose_samples(
    stills: Sequence[tuple[float, Image]], analysis: Analysis
) -> list[tuple[float, Image]]:
    """Square RGB images, each with the time from which it stands for the picture."""
    greys = [cv2.cvtColor(still[::2, ::2], cv2.COLOR_RGB2GRAY) for _, still in stills]
    filled = np.array([np.mean(np.abs(grey - np.median(grey)) > PLAIN_LEVELS) for grey in greys])
    least = min(PLAIN_SHARE, float(np.quantile(filled, 1 - MIN_FULL_SHARE)))
    usable = np.flatnonzero(filled >= least).tolist()
    colours = np.array(
        [cv2.resize(stills[at][1], _GRID, interpolation=cv2.INTER_AREA).ravel() for at in usable],
        np.float64,
    )
    detail = np.array([cv2.norm(cv2.Laplacian(greys[at], cv2.CV_16S)) for at in usable])
    most = round(CLIP_SAMPLES * max(analysis.duration_seconds / CLIP_SECONDS, 1) ** 0.5)
    samples = []
    for stretch in _stretches(colours, most):
        sharp = [at for at in stretch if detail[at] >= np.median(detail[stretch])]
        away = np.linalg.norm(colours[sharp] - colours[stretch].mean(axis=0), axis=1)
        still, first = stills[usable[sharp[away.argmin()]]][1], stretch[0]
        gap = (stills[usable[at]][0] for at in (first - 1, first))
        square = cv2.resize(still, (SIDE_PIXELS, SIDE_PIXELS), interpolation=cv2.INTER_CUBIC)
        samples.append((_change_between(analysis, *gap) if first else 0.0, square))
    return samples


def _stretches(colours: Floats, most: int) -> list[list[int]]:
    """Runs of the rows' indices."""
    runs = [[at] for at in range(len(colours))]
    means = list(colours)
    while len(runs) > MIN_SAMPLES:
        sizes = np.array([len(run) for run in runs])
        apart = np.square(np.diff(means, axis=0)).mean(axis=1)
        at = int((apart * sizes[1:] * sizes[:-1] / (sizes[1:] + sizes[:-1])).argmin())
        if len(runs) <= most and apart[at] > ALIKE_LEVELS**2:
            break
        runs[at] += runs.pop(at + 1)
        means[at : at + 2] = [colours[runs[at]].mean(axis=0)]
    return runs


def _change_between(analysis: Analysis, earlier_seconds: float, later_seconds: float) -> float:
    """The strongest cut between two stills, or else the middle."""
    first, last = (
        bisect_right(analysis.cuts, seconds, key=lambda cut: cut.seconds)
        for seconds in (earlier_seconds, later_seconds)
    )
    strongest = max(analysis.cuts[first:last], key=lambda cut: cut.contrast, default=None)
    return strongest.seconds if strongest else round((earlier_seconds + later_seconds) / 2, 3)
