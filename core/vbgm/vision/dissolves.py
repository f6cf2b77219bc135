"""Dissolves and fades: a picture that is a blend of one before it and a different one after."""

from collections import deque

import numpy as np

from vbgm.cue.rhythm import Cut
from vbgm.vision.comparison import Comparer, contrast_of, look_change
from vbgm.vision.pictures import ActiveArea, Image, Picture

STEP_SECONDS = 0.1
# Half the length of the blends looked for, in steps: transitions of about 0.4 to 2.5 s.
REACHES = (2, 4, 8)
# In 8-bit levels, between the two ends.
MIN_CHANGE = 18.0
# What a straight blend of the ends leaves unexplained, as a share of their difference. Motion
# leaves about a half.
MAX_RESIDUAL = 0.27
# Ends that match better than this are one scene, slowly panned or in changing light.
MIN_MISMATCH = 0.35
MIN_APART_SECONDS = 1.2


class DissolveDetector:
    """Shown the pictures in order, it finds the middle of each gradual change of shot."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._comparer = area, Comparer(area)
        self._recent: deque[Picture] = deque(maxlen=2 * max(REACHES) + 1)
        self._candidates: list[tuple[float, float]] = []

    def see(self, picture: Picture) -> None:
        """Take the next picture, and test the blends that end on it."""
        if self._recent and int(picture.seconds / STEP_SECONDS) == int(
            self._recent[-1].seconds / STEP_SECONDS
        ):
            return
        self._recent.append(picture)
        for reach in REACHES:
            if len(self._recent) > 2 * reach:
                pictures = [self._recent[-1 - back * reach // 2] for back in (4, 3, 2, 1, 0)]
                change = _blend_change([self._area.of_sketch(p.sketch) for p in pictures])
                if change and self._comparer.mismatch(pictures[0], pictures[-1]) >= MIN_MISMATCH:
                    self._candidates.append((change, pictures[2].seconds))

    def finish(self, duration_seconds: float, hard_cuts: list[Cut]) -> list[Cut]:
        """The transitions, but for the picture's own fade in and fade out."""
        taken = {
            round(cut.seconds / STEP_SECONDS) + near for cut in hard_cuts for near in range(-4, 5)
        }
        apart = round(MIN_APART_SECONDS / STEP_SECONDS)
        found = []
        for change, seconds in sorted(self._candidates, reverse=True):
            step = round(seconds / STEP_SECONDS)
            if (
                step not in taken
                and MIN_APART_SECONDS < seconds < duration_seconds - MIN_APART_SECONDS
            ):
                taken.update(range(step - apart, step + apart + 1))
                found.append(Cut(round(seconds, 6), contrast_of(change), gradual=True))
        return found


def _blend_change(sketches: list[Image]) -> float:
    """How much evenly spaced sketches change, if the inner three blend the ends; else 0."""
    first, last = sketches[0], sketches[-1]
    change = look_change(first, last)
    if change < MIN_CHANGE:
        return 0.0
    across = last - first
    shares = []
    for inner in (sketches[2], sketches[1], sketches[3]):
        share = float(np.vdot(inner - first, across) / np.vdot(across, across))
        if look_change(inner, first + share * across) > MAX_RESIDUAL * change:
            return 0.0
        shares.append(share)
    middle, early, late = shares
    return change if 0.3 < middle < 0.7 and early + 0.08 < middle < late - 0.08 else 0.0
