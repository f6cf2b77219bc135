"""Hard cuts.

A cut is a change that motion cannot explain, that stands out from the changes around it, and that
lasts. The first rules out pans and scrolling, the second rapid action, and the third flashes.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from vbgm.cue.analysis import Cut
from vbgm.vision.difference import PictureComparer, contrast_of, look_change
from vbgm.vision.pictures import ActiveArea, Picture

# Changes on either side that a cut is compared with. Fewer than five, to keep five-frame shots.
NEIGHBOURS = 4
# Changes are mean differences in 8-bit levels. Under this, a frame only repeats the one before.
REPEAT_CHANGE = 0.25
# Repeats are skipped for up to this long, so that low-rate footage has real neighbours.
MAX_REPEAT_SECONDS = 0.13
# The thresholds below were set on the labelled clips; docs/measures.md has the result.
MIN_STANDING = 1.2
MIN_MISMATCH = 0.18
MIN_UNEXPLAINED_CHANGE = 5.0
MIN_EVIDENCE = 0.45
ACTION_MISMATCH = 0.6
# A picture that comes back within this long was only interrupted, as by a flash.
FLASH_SECONDS = 0.15


@dataclass(frozen=True)
class _Step:
    picture: Picture
    change: float
    held_seconds: float
    """How long the picture before it stayed unchanged."""


class CutDetector:
    """Shown the pictures in order, it finds the first frame of each shot."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._comparer = area, PictureComparer(area)
        self._steps: deque[_Step] = deque(maxlen=2 * NEIGHBOURS + 1)
        self._cuts: list[Cut] = []

    def see(self, picture: Picture) -> None:
        """Take the next picture, and judge the one that now has all its neighbours."""
        if not self._steps:
            self._steps.append(_Step(picture, 0.0, 0.0))
            return
        last = self._steps[-1].picture
        change = look_change(*(self._area.of_sketch(each.sketch) for each in (last, picture)))
        held = picture.seconds - last.seconds
        if change >= REPEAT_CHANGE or held > MAX_REPEAT_SECONDS:
            self._steps.append(_Step(picture, change, held))
            self._judge(len(self._steps) - 1 - NEIGHBOURS)

    def finish(self) -> list[Cut]:
        """All the cuts."""
        for index in range(len(self._steps) - NEIGHBOURS, len(self._steps)):
            self._judge(index)
        return self._cuts

    def _judge(self, index: int) -> None:
        if index < 1 or self._steps[index].change < MIN_UNEXPLAINED_CHANGE:
            return
        steps = list(self._steps)
        step, before = steps[index], steps[index - 1].picture
        # A blank frame or two before the picture starts is an encoder's doing, not an edit.
        if step.picture.seconds < 0.1:
            return
        others = [*steps[max(index - NEIGHBOURS, 0) : index], *steps[index + 1 :][:NEIGHBOURS]]
        changes = sorted(other.change for other in others)
        adjacent = max(other.change for other in steps[index - 1 : index + 2] if other is not step)
        # One other large change nearby may be the next cut of a very short shot.
        usual = changes[-2] if len(changes) > 1 else 0.0
        standing = step.change / (usual + 1.0)
        if standing < MIN_STANDING or adjacent > step.change:
            return
        mismatch = self._comparer.mismatch(before, step.picture)
        if mismatch < max(MIN_MISMATCH, MIN_UNEXPLAINED_CHANGE / step.change):
            return
        clear = mismatch * np.log2(standing) >= MIN_EVIDENCE
        if not (clear or self._breaks_action(steps, index, mismatch)):
            return
        if not self._is_flash(steps, index, mismatch):
            self._cuts.append(Cut(round(step.picture.seconds, 6), contrast_of(step.change)))

    def _breaks_action(self, steps: list[_Step], index: int, mismatch: float) -> bool:
        """In rapid action every frame changes much, but motion explains all except this one."""
        return mismatch >= ACTION_MISMATCH and all(
            2 * self._comparer.mismatch(steps[at - 1].picture, steps[at].picture) < mismatch
            for at in (index - 1, index + 1, index - 2, index + 2)
            if 0 < at < len(steps)
        )

    def _is_flash(self, steps: list[_Step], index: int, mismatch: float) -> bool:
        """Whether the picture before the change returns, or the one after was there just before."""
        step, before = steps[index], steps[index - 1]
        pairs = [(before, later) for later in steps[index + 1 :]]
        pairs += [(earlier, step) for earlier in steps[: index - 1]]
        return any(
            self._comparer.mismatch(first.picture, second.picture) < 0.5 * mismatch
            for first, second in pairs
            if second.picture.seconds - first.picture.seconds - second.held_seconds < FLASH_SECONDS
        )
