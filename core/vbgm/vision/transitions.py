"""Gradual changes of shot: dissolves, wipes and dips. Each is one change, at its middle."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from vbgm.cue.analysis import Cut
from vbgm.vision.difference import CHROMA_WEIGHT, PictureComparer, contrast_of, look_change
from vbgm.vision.dips import DipDetector
from vbgm.vision.pictures import ActiveArea, Image, Picture

STEP_SECONDS = 0.1
# Half the length of the changes looked for, in steps: transitions of about 0.3 to 2.5 s.
BLEND_REACHES, WIPE_REACHES = (2, 4, 8), (4, 8, 12)
# In 8-bit levels, between the two ends.
MIN_CHANGE = 18.0
# What a straight blend of the ends leaves unexplained, as a share of their difference. Motion
# leaves about a half.
MAX_RESIDUAL = 0.27
# Ends that match better than this are one scene, slowly panned or in changing light.
MIN_MISMATCH = 0.35
# The correlation of one scene's luma with itself in other light.
SAME_LAYOUT = 0.9
# A place has switched if one jump, of at least these levels, is this many times any other change.
MIN_JUMP, MIN_JUMP_STANDING = 15.0, 2.0
# The share of the picture that a wipe switches, and the most of that in one step, or it is a cut.
MIN_SWITCHED, MAX_AT_ONCE = 0.4, 0.5
# The share of the picture that may change twice by as much as a typical switch.
MAX_CHANGED_TWICE = 0.25
# How well the place tells the time of its switch: 0.9 for most wipes, 0.7 for a clock's hand, and
# up to 0.5 for motion.
MIN_SWEEP_FIT = 0.58
MIN_APART_SECONDS = 1.2
# A hard cut this near is the same change.
CUT_REACH_SECONDS = 0.45
# A quick dip's steps are large enough to pass for cuts, this near to its middle.
QUICK_DIP_SECONDS = 0.25
_PLANE_WEIGHTS = np.array([[1.0, CHROMA_WEIGHT, CHROMA_WEIGHT]], np.float32)


class TransitionDetector:
    """Shown the pictures in order, it finds the middle of each gradual change of shot."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._comparer, self._dips = area, PictureComparer(area), DipDetector(area)
        self._recent: deque[Picture] = deque(maxlen=2 * max(WIPE_REACHES) + 1)
        self._steps: deque[Image] = deque(maxlen=2 * max(WIPE_REACHES))
        self._candidates: list[tuple[float, float]] = []

    def see(self, picture: Picture) -> None:
        """Take the next picture, and test the changes that end on it."""
        self._dips.see(picture)
        if self._recent:
            last = self._recent[-1]
            if int(picture.seconds / STEP_SECONDS) == int(last.seconds / STEP_SECONDS):
                return
            step = cv2.transform(cv2.absdiff(last.sketch, picture.sketch), _PLANE_WEIGHTS)
            self._steps.append(step)
        self._recent.append(picture)
        for reach in {*BLEND_REACHES, *WIPE_REACHES}:
            if len(self._recent) > 2 * reach:
                self._test(list(self._recent)[-2 * reach - 1 :], reach)

    def _test(self, pictures: list[Picture], reach: int) -> None:
        sketches = [self._area.of_sketch(each.sketch) for each in pictures[:: reach // 2]]
        change = look_change(sketches[0], sketches[-1])
        if change < MIN_CHANGE or _is_relit(sketches[0], sketches[-1]):
            return
        middle = None
        if reach in BLEND_REACHES and _is_blend(sketches, change):
            middle = pictures[reach].seconds
        elif reach in WIPE_REACHES:
            steps = np.array([self._area.of_sketch(s) for s in list(self._steps)[-2 * reach :]])
            middle = _wipe_middle(steps, [each.seconds for each in pictures])
        if middle is not None and (
            self._comparer.mismatch(pictures[0], pictures[-1], overlaid=True) >= MIN_MISMATCH
        ):
            self._candidates.append((change, middle))

    def finish(self, duration_seconds: float, hard_cuts: Sequence[Cut]) -> list[Cut]:
        """The hard cuts and the transitions, but for the picture's own fade in and fade out."""
        cuts, taken = list(hard_cuts), []
        for dip in self._dips.finish():
            taken.append((dip.start_seconds - STEP_SECONDS, dip.end_seconds + STEP_SECONDS))
            if dip.cut:
                cuts = [c for c in cuts if abs(c.seconds - dip.cut.seconds) > QUICK_DIP_SECONDS]
                cuts.append(dip.cut)
        taken += [(c.seconds - CUT_REACH_SECONDS, c.seconds + CUT_REACH_SECONDS) for c in cuts]
        taken += [(0, MIN_APART_SECONDS), (duration_seconds - MIN_APART_SECONDS, duration_seconds)]
        # Times are marked in steps, so that a long video's candidates are not each tried on all.
        marked = {step for span in taken for step in _steps_of(*span)}
        for change, seconds in sorted(self._candidates, reverse=True):
            if round(seconds / STEP_SECONDS) not in marked:
                marked.update(_steps_of(seconds - MIN_APART_SECONDS, seconds + MIN_APART_SECONDS))
                cuts.append(Cut(round(seconds, 6), contrast_of(change), gradual=True))
        return sorted(cuts, key=lambda cut: cut.seconds)


def _steps_of(start_seconds: float, end_seconds: float) -> range:
    return range(round(start_seconds / STEP_SECONDS), round(end_seconds / STEP_SECONDS) + 1)


def _is_relit(first: Image, second: Image) -> bool:
    """Whether two sketches have their light and dark in the same places, as during a slow fade."""
    lumas = [sketch[..., 0] - sketch[..., 0].mean() for sketch in (first, second)]
    powers = [np.mean(luma**2) + 1 for luma in lumas]
    return bool(np.mean(lumas[0] * lumas[1]) > SAME_LAYOUT * (powers[0] * powers[1]) ** 0.5)


def _is_blend(sketches: list[Image], change: float) -> bool:
    """Whether the inner three of five evenly spaced sketches blend the ends."""
    first, across = sketches[0], sketches[-1] - sketches[0]
    shares = []
    for inner in (sketches[2], sketches[1], sketches[3]):
        share = float(np.vdot(inner - first, across) / np.vdot(across, across))
        if look_change(inner, first + share * across) > MAX_RESIDUAL * change:
            return False
        shares.append(share)
    middle, early, late = shares
    return 0.3 < middle < 0.7 and early + 0.08 < middle < late - 0.08


def _wipe_middle(steps: Image, seconds: Sequence[float]) -> float | None:
    """When half of the picture has switched, if it switches place by place, whatever the shape.

    `steps` has each place's change from one of `seconds` to the next. What passes in front of the
    camera changes a place twice, and a pan changes it all the time.
    """
    jumps = steps.max(axis=0)
    if np.mean(jumps > MIN_JUMP) < MIN_SWITCHED:
        return None
    when = steps.argmax(axis=0)
    # An edge may be crossing a place when a picture is taken.
    others = (steps * (np.abs(np.arange(len(steps))[:, None, None] - when) > 1)).max(axis=0)
    switched = jumps > np.maximum(MIN_JUMP, MIN_JUMP_STANDING * others)
    if switched.mean() < MIN_SWITCHED:
        return None
    if np.mean(others > 0.8 * np.median(jumps[switched])) > MAX_CHANGED_TWICE:
        return None
    shares = np.bincount(when[switched], minlength=len(steps)) / switched.sum()
    done = np.append(0, np.cumsum(shares))
    first, last = np.searchsorted(done, (0.1, 0.9)) - 1
    pace = 1 / (last + 1 - first)
    whole = max(shares[0], shares[-1]) < 0.4 * pace
    unbroken = shares[first : last + 1].min() > 0.2 * pace
    if whole and unbroken and shares.max() <= MAX_AT_ONCE and _sweeps(when, switched):
        return float(np.interp(0.5, done, seconds))
    return None


def _sweeps(when: Image, switched: Image) -> bool:
    """Whether a quadratic in the place tells when it switches, as for a line or an iris."""
    rows, columns = np.nonzero(switched)
    terms = np.polynomial.polynomial.polyvander2d(rows, columns, (2, 2))[:, [0, 1, 2, 3, 4, 6]]
    times = when[switched].astype(float)
    errors = times - terms @ np.linalg.lstsq(terms, times)[0]
    return bool(errors.var() < (1 - MIN_SWEEP_FIT) * times.var())
