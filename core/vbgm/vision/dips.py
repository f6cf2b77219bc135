"""Dips: the picture fades to black or white, and another comes out of it."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vbgm.cue.analysis import Cut
from vbgm.support.arrays import Floats
from vbgm.vision.difference import contrast_of
from vbgm.vision.pictures import ActiveArea, Picture

# A picture's depth is its mean distance from black, or from white, in 8-bit levels.
# At the bottom of a dip it is under this, and under this share of the depth on either side.
MAX_BLANK_DEPTH, MAX_BLANK_SHARE = 24.0, 0.25
MIN_SHOT_DEPTH = 10.0
# A blank that lasts longer is a shot of its own, with a change at each end.
MAX_BLANK_SECONDS = 1.5
MAX_FADE_SECONDS = 5.0
# A fade is over once the depth gains less than this share of itself in this long.
MIN_GAIN, GAIN_SECONDS = 0.06, 0.25
# One step that makes this much of a fade is a cut.
MAX_STEP_SHARE = 0.6


@dataclass(frozen=True)
class Dip:
    """From where one picture starts to go, to where the next is whole."""

    start_seconds: float
    end_seconds: float
    cut: Cut | None
    """None if the video opens or closes with it, or if a side is sudden, as a cut or a flash is."""


class DipDetector:
    """Shown the pictures in order, it keeps how bright each is."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._seconds, self._lumas = area, array("d"), array("d")

    def see(self, picture: Picture) -> None:
        """Take the next picture."""
        self._seconds.append(picture.seconds)
        self._lumas.append(cv2.mean(self._area.of_sketch(picture.sketch))[0])

    def finish(self) -> list[Dip]:
        """All the dips."""
        seconds, lumas = np.array(self._seconds), np.array(self._lumas)
        return [*_dips(seconds, lumas), *_dips(seconds, 255 - lumas)]


def _dips(seconds: Floats, depths: Floats) -> Iterator[Dip]:
    low = np.flatnonzero(depths < MAX_BLANK_DEPTH)
    for run in np.split(low, np.flatnonzero(np.diff(low) > 1) + 1) if len(low) else ():
        floor = depths[run].min()
        blank = run[depths[run] < floor + 2]
        fades = [_fade(seconds, depths, blank[0], -1), _fade(seconds, depths, blank[-1], 1)]
        start, end = (float(seconds[fade[-1]]) for fade in fades)
        shots = [depths[fade[-1]] for fade in fades]
        least = max(MIN_SHOT_DEPTH, floor / MAX_BLANK_SHARE)
        if (blank[0] == 0 or blank[-1] == len(depths) - 1) and max(shots) >= least:
            yield Dip(start, end, None)
        if min(shots) < least or seconds[blank[-1]] - seconds[blank[0]] > MAX_BLANK_SECONDS:
            continue
        halves, gradual = [], True
        for fade, shot in zip(fades, shots, strict=True):
            risen = np.maximum.accumulate(depths[fade])
            halves.append(np.interp((floor + shot) / 2, risen, seconds[fade]))
            gradual &= np.diff(risen).max() < MAX_STEP_SHARE * (shot - floor)
        cut = Cut(round(float(np.mean(halves)), 6), contrast_of(float(max(shots))), gradual=True)
        yield Dip(start, end, cut if gradual else None)


def _fade(seconds: Floats, depths: Floats, blank: int, way: int) -> list[int]:
    """The frames from a blank one, forward or back, for as long as the picture grows."""
    frames, gained = [blank], 0
    for frame in range(blank + way, len(depths) if way > 0 else -1, way):
        stalled = abs(seconds[frames[-1]] - seconds[frames[gained]]) > GAIN_SECONDS
        if stalled or abs(seconds[frame] - seconds[blank]) > MAX_FADE_SECONDS:
            break
        frames.append(frame)
        if depths[frame] > (1 + MIN_GAIN) * depths[frames[gained]]:
            gained = len(frames) - 1
    return frames[: gained + 1]
