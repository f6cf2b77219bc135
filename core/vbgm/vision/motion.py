"""Motion speed, motion saliency and visual beats (section 3 of the CMT paper).

Speeds are in frame heights a second, so that size and frame rate do not change them. For any other
shape, the unit is the height of a 16:9 frame of the same area.
"""

from array import array
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import MOTION_RATE_HZ, VisualBeat
from vbgm.support.arrays import Floats
from vbgm.vision.bounce import with_bounces
from vbgm.vision.flow import FlowEstimator
from vbgm.vision.pictures import ActiveArea, Image, Picture

# Flow is taken across at least this long: 12 to 16 times a second.
MIN_STEP_SECONDS = 0.061
# A longer gap is a held frame, and what changes after it changes at once.
MAX_STEP_SECONDS = 0.5
# Where grey levels change by less than this, there is only noise for the flow to follow.
MIN_CHANGE_LEVELS = 1.5
# A repeated frame differs by less than this share of the change before it, as a codec refines it.
MAX_REPEAT_SHARE = 0.2
# Longer steps cannot time a beat: its times would follow the frames, and pass for a pulse.
MAX_BEAT_STEP_SECONDS = 0.14
DIRECTIONS = 12
# A visual beat is the greatest saliency this far either way, and this many times the local mean.
BEAT_WINDOW_SECONDS = 0.16
BEAT_PROMINENCE = 1.3
# In frame heights a second. Compression noise in a still shot stays under it.
MIN_SALIENCY = 0.004
# The flow of a steady pan jitters by less than this share of its speed.
MIN_SHARE_OF_SPEED = 0.4


class MotionMeter:
    """Shown the pictures in order, it measures how fast they move and how suddenly."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._flow = area, FlowEstimator()
        self._previous: Picture | None = None
        self._distinct: Picture | None = None
        self._last_change, self._new_pictures = 0.0, 0
        self._keyframes, self._falls, self._picture_rates = array("d"), array("d"), array("d")
        self._starts, self._ends, self._directions = array("d"), array("d"), array("d")

    def see(self, picture: Picture) -> None:
        """Measure the step to this picture, if the last one measured is far enough back."""
        previous = self._previous
        if picture.keyframe:
            self._keyframes.append(picture.seconds)
        # Flow is taken between new pictures, or slowed footage would read as stopping and starting.
        wait = MAX_STEP_SECONDS if self._repeats(picture) else MIN_STEP_SECONDS
        if previous is not None and picture.seconds - previous.seconds < wait:
            return
        self._previous, new_pictures, self._new_pictures = picture, self._new_pictures, 0
        self._area.see(picture)
        if previous is None:
            return
        active = (self._area.rows, self._area.columns)
        flow = self._flow.between(previous.grey, picture.grey)[active]
        change = _change(previous, picture)[active]
        pixels, angles = cv2.cartToPolar(flow[::2, ::2, 0], flow[::2, ::2, 1])
        pixels *= change[::2, ::2] > MIN_CHANGE_LEVELS
        # Each vector is shared between two directions, or a pan along a bin's edge would flicker.
        place = angles.ravel() * (DIRECTIONS / (2 * np.pi))
        lower = place.astype(np.intp)
        upper_share = (place - lower) * pixels.ravel()
        by_direction = np.bincount(lower % DIRECTIONS, pixels.ravel() - upper_share, DIRECTIONS)
        by_direction += np.bincount((lower + 1) % DIRECTIONS, upper_share, DIRECTIONS)

        start = max(previous.seconds, picture.seconds - MAX_STEP_SECONDS)
        per_second = 1 / (0.75 * change.size**0.5) / (picture.seconds - start)
        self._starts.append(start)
        self._ends.append(picture.seconds)
        self._directions.extend(by_direction / pixels.size * per_second)
        self._picture_rates.append(max(new_pictures, 1) / (picture.seconds - start))
        # What most of the picture does is the camera's doing.
        down = (flow[::2, ::2, 1] * (pixels > 0)).ravel()
        camera = np.partition(down, len(down) // 2)[len(down) // 2]
        self._falls.append((down.mean() - camera) * per_second)

    def _repeats(self, picture: Picture) -> bool:
        """Whether the picture is the last distinct one again. If not, it becomes that."""
        if self._distinct is not None:
            change = float(_change(self._distinct, picture).max())
            if change <= max(MIN_CHANGE_LEVELS, MAX_REPEAT_SHARE * self._last_change):
                self._last_change *= 0.9
                return True
            self._last_change = change
        self._distinct = picture
        self._new_pictures += 1
        return False

    def finish(
        self, duration_seconds: float, cut_seconds: Sequence[float]
    ) -> tuple[tuple[float, ...], tuple[VisualBeat, ...]]:
        """Speed at `MOTION_RATE_HZ`, and the visual beats. Flow across a cut is no motion."""
        samples = max(round(duration_seconds * MOTION_RATE_HZ), 1)
        starts, ends = np.array(self._starts), np.array(self._ends)
        directions = np.array(self._directions).reshape(-1, DIRECTIONS)
        whole = np.searchsorted(cut_seconds, starts + 1e-3) == np.searchsorted(
            cut_seconds, ends + 1e-3
        )
        if not whole.any():
            return (0.0,) * samples, ()

        speeds = directions.sum(axis=1)
        speeds = np.interp(ends, ends[whole], speeds[whole])
        travelled = np.cumsum(speeds * (ends - starts))
        distances = np.column_stack([np.append(0, travelled[:-1]), travelled]).ravel()
        edges = np.arange(samples + 1) / MOTION_RATE_HZ
        path = np.interp(edges, np.column_stack([starts, ends]).ravel(), distances)
        motion = (np.diff(path) * MOTION_RATE_HZ).clip(0)

        # A keyframe refreshes detail that had gone stale. The jolt comes at a steady rate, and
        # would pass for a dance. Where most frames are keyframes, nothing goes stale.
        refreshed = np.searchsorted(self._keyframes, starts, "right") < np.searchsorted(
            self._keyframes, ends, "right"
        )
        if refreshed.mean() < 0.5:
            whole &= ~refreshed
        brief = ends - starts < MAX_BEAT_STEP_SECONDS
        saliency = _growth(directions, np.array(self._picture_rates), brief)
        saliency *= (saliency > MIN_SHARE_OF_SPEED * speeds[1:]) & whole[1:] & whole[:-1]
        saliency *= brief[1:] & (brief[:-1] | np.append(brief[2:], False))
        beats = find_visual_beats(starts[1:], saliency)
        usable = whole & brief
        middles, falls = (starts + ends)[usable] / 2, np.array(self._falls)[usable]
        return tuple(motion.round(4).tolist()), with_bounces(beats, middles, falls, speeds[usable])


def _growth(directions: Floats, picture_rates: Floats, brief: NDArray[np.bool_]) -> Floats:
    """How much faster each step is than the one before, summed over directions.

    A change of frame rate repeats frames unevenly, so the growth has to show from one new picture
    to the next as well as in time.
    """
    speed_ups = np.where(brief[:-1], picture_rates[1:] / picture_rates[:-1], 1)[:, None]
    growths = [(directions[1:] - scale * directions[:-1]).clip(0) for scale in (1, speed_ups)]
    least: Floats = np.min(np.sum(growths, axis=2), axis=0)
    return least


def _change(first: Picture, second: Picture) -> Image:
    """The difference in grey levels around each pixel."""
    return cv2.boxFilter(cv2.absdiff(first.grey, second.grey), cv2.CV_32F, (7, 7))


def find_visual_beats(seconds: Floats, saliency: Floats) -> tuple[VisualBeat, ...]:
    """The peaks of saliency, which is the growth in flow summed over directions."""

    def around(reach_seconds: float) -> list[slice]:
        firsts = np.searchsorted(seconds, seconds - reach_seconds)
        lasts = np.searchsorted(seconds, seconds + reach_seconds, side="right")
        return [slice(first, last) for first, last in zip(firsts, lasts, strict=True)]

    beats = []
    for index, (near, far) in enumerate(zip(around(BEAT_WINDOW_SECONDS), around(1.0), strict=True)):
        peak = saliency[index]
        if peak < MIN_SALIENCY or near.start + saliency[near].argmax() != index:
            continue
        if peak > BEAT_PROMINENCE * saliency[far].mean():
            # A change that falls between two steps shows in both, in proportion.
            time = np.average(seconds[near], weights=saliency[near] ** 2)
            beats.append(VisualBeat(round(float(time), 4), round(float(peak), 4)))
    return tuple(beats)
