"""One pass over a picture's frames that feeds every detector, and keeps few of the frames."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import cv2
from av.video.frame import VideoFrame

from vbgm.cue.analysis import Analysis, Cut
from vbgm.vision.appearance import AppearanceMeter, DetailMeter
from vbgm.vision.cuts import CutDetector
from vbgm.vision.motion import MotionMeter
from vbgm.vision.pictures import ActiveArea, Image, Reducer
from vbgm.vision.transitions import CUT_REACH_SECONDS, TransitionDetector

# Stills are kept at an even spacing that doubles whenever there would be more than this.
MAX_STILLS = 96
# What a cut that a host reports, but that the frames do not show, is taken to look like.
UNSEEN_CUT_CONTRAST = 0.25


class Watcher:
    """Shown a picture's frames in order, it gives the picture's rhythm and some stills."""

    def __init__(self, pixel_aspect: float = 1.0) -> None:
        # The pictures are too small to share out, and the decoder has use for the other cores.
        cv2.setNumThreads(1)
        self._reducer, self._area = Reducer(pixel_aspect), ActiveArea()
        self._motion = MotionMeter(self._area)
        self._cuts, self._transitions = CutDetector(self._area), TransitionDetector(self._area)
        self._appearance, self._detail = AppearanceMeter(self._area), DetailMeter()
        self._still_seconds = 0.25
        self._seconds = self._step_seconds = 0.0
        """The latest frame's time, and the longest wait for one. A cut may be found that late."""
        self._stills: dict[int, tuple[float, Image]] = {}

    @property
    def stills(self) -> list[tuple[float, Image]]:
        """RGB frames of about 320 x 180, with their times."""
        return list(self._stills.values())

    def see(self, seconds: float, frame: VideoFrame) -> None:
        """Take the next frame."""
        self._seconds, self._step_seconds = (
            seconds,
            max(self._step_seconds, seconds - self._seconds),
        )
        picture = self._reducer.reduce(seconds, frame)
        self._motion.see(picture)
        self._cuts.see(picture)
        self._transitions.see(picture)
        self._appearance.see(picture)
        self._detail.see(picture)
        slot = int(seconds / self._still_seconds)
        if slot not in self._stills:
            self._stills[slot] = (seconds, self._reducer.still(frame))
            if len(self._stills) > MAX_STILLS:
                self._still_seconds *= 2
                self._stills = {slot // 2: kept for slot, kept in self._stills.items()}

    def finish(
        self,
        duration_seconds: float,
        frame_rate: float,
        known_cuts: Sequence[float] = (),
        known_dissolves: Sequence[float] = (),
    ) -> Analysis:
        """The rhythm. What is known is exact, and replaces any change that is found near it."""
        found = self._transitions.finish(duration_seconds, self._cuts.finish())
        exact = sorted(
            {cut for cut in (*known_cuts, *known_dissolves) if 0 < cut < duration_seconds}
        )
        gradual = set(known_dissolves)
        by_time = {at: Cut(at, UNSEEN_CUT_CONTRAST, at in gradual) for at in exact}
        for cut in found:
            reach = CUT_REACH_SECONDS if cut.gradual else min(1.5 * self._step_seconds, 0.2)
            after = bisect_left(exact, cut.seconds - reach)
            near = exact[after : bisect_left(exact, cut.seconds + reach)]
            seconds = min(near, key=lambda at: abs(at - cut.seconds), default=cut.seconds)
            by_time[seconds] = replace(by_time.get(seconds, cut), contrast=cut.contrast)
        cuts = [by_time[seconds] for seconds in sorted(by_time)]
        hard = [cut.seconds for cut in cuts if not cut.gradual]

        motion, beats = self._motion.finish(duration_seconds, hard)
        (overall,) = self._appearance.looks(duration_seconds, [])
        return Analysis(
            duration_seconds=duration_seconds,
            frame_rate=frame_rate,
            motion=motion,
            visual_beats=beats,
            cuts=tuple(cuts),
            brightness=overall.brightness,
            colourfulness=overall.colourfulness,
            warmth=overall.warmth,
            looks=self._appearance.looks(duration_seconds, [cut.seconds for cut in cuts]),
            fingerprint=self._appearance.fingerprint(duration_seconds, hard),
            detail=self._detail.finish(duration_seconds, hard),
        )
