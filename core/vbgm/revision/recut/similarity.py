"""How well a moment of a new picture matches one of an old picture."""

import cv2
import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.fingerprint import MEANS, Trace, sample_count
from vbgm.support.arrays import Floats

# The distances below are in a fingerprint's steps. They were set on the labelled clips, re-cut,
# scaled and encoded again; docs/measures.md has the result.
# Rounding and compression move a sample by about this much.
NOISE = 1.5
# The same footage differs by less than this share of its pattern, even after a light grade.
PATTERN_SHARE = 0.2
# A picture with less pattern than this is a plain card, such as any film may have.
PLAIN = 8.0
# A grade moves the mean levels more than it moves the pattern.
MEAN_WEIGHT = 0.3
# With no fingerprint, a moment is known by its motion this many samples either way.
MOTION_REACH = 3
# Steps for each doubling of motion, and the speed, in frame heights a second, that is only noise.
MOTION_STEPS, STILL_SPEED = 8.0, 0.01
# Steps for a visual beat that falls exactly on a sample.
BEAT_STEPS = 2.0


class Comparison:
    """Two pictures, by their fingerprints where both have one, and otherwise by their motion."""

    def __init__(self, old: Analysis, new: Analysis) -> None:
        self.by_sight = bool(old.fingerprint and new.fingerprint)
        self.old, self.new = map(_sight if self.by_sight else _movement, (old, new))
        self.frame_seconds = 1 / (new.frame_rate or old.frame_rate or MOTION_RATE_HZ)
        values, seconds = self.new.values, self.new.seconds
        # Fast footage cannot be read exactly between samples.
        earlier, later = (
            np.append(values[:1], values[:-1], 0),
            np.append(values[1:], values[-1:], 0),
        )
        shots = self.new.shots_at(seconds)
        change = np.maximum(
            np.linalg.norm(values - earlier, axis=1) * (np.diff(shots, prepend=0) == 0),
            np.linalg.norm(values - later, axis=1) * (np.diff(shots, append=0) == 0),
        )
        pattern = np.linalg.norm(values[:, MEANS if self.by_sight else 1 :], axis=1)
        self.plain = pattern < (PLAIN if self.by_sight else PLAIN / 2)
        self.noise = NOISE**2 + (0.1 * change) ** 2
        """For each new sample, the squared distance that says nothing about timing."""
        allowed = np.minimum(0.5 * change, PATTERN_SHARE * pattern)
        self.tolerance = (2 * NOISE) ** 2 + (PATTERN_SHARE * pattern) ** 2 + allowed**2
        """For each new sample, the squared distance past which it is other footage."""

    def errors(self, samples: slice, shifts_seconds: Floats) -> Floats:
        """Squared distances, shape (shifts, samples), of new samples from the old picture."""
        seconds = self.new.seconds[samples] - shifts_seconds[:, None]
        errors = np.sum((self.old.at(seconds) - self.new.values[samples]) ** 2, axis=2)
        return np.where((seconds < 0) | (seconds > self.old.edges[-1]), np.inf, errors)

    def nearest_seconds(self, count: int) -> Floats:
        """For each new sample, the times of the `count` old ones that are most like it."""
        # Each sample is taken with its neighbours, so that a still shot is told by its movements.
        old, new = (
            np.hstack([trace.values, 2 * np.gradient(trace.values, axis=0).clip(-4, 4)])
            if len(trace.values) > 1
            else np.hstack([trace.values, 0 * trace.values])
            for trace in (self.old, self.new)
        )
        distinct, firsts = np.unique(old.astype(np.float32), axis=0, return_index=True)
        # Randomised k-d trees, searched with a bounded effort, keep hours of footage quick.
        cv2.setRNGSeed(0)
        index = cv2.flann.Index(distinct, {"algorithm": 1, "trees": 4})
        found, _ = index.knnSearch(
            new.astype(np.float32), min(count, len(distinct)), params={"checks": 96}
        )
        nearest: Floats = self.old.seconds[firsts[np.asarray(found, np.intp)]]
        return nearest


def _sight(analysis: Analysis) -> Trace:
    trace = Trace.of(analysis)
    trace.values[:, :MEANS] *= MEAN_WEIGHT
    return trace


def _movement(analysis: Analysis) -> Trace:
    """Each moment's speed, how the speed around it differs, and its visual beat."""
    count = sample_count(analysis.duration_seconds)
    speeds = np.array(analysis.motion[:count] or [0.0])
    levels = MOTION_STEPS * np.log2(np.pad(speeds, (0, count - len(speeds)), "edge") + STILL_SPEED)
    trace = Trace(analysis, levels[:, None])
    shots = trace.shots_at(trace.seconds)
    first, last = trace.firsts[shots, None], trace.firsts[shots + 1, None] - 1
    near = np.arange(count)[:, None] + np.arange(-MOTION_REACH, MOTION_REACH + 1)
    # Motion is measured some 13 times a second, wherever the edit puts those, so it is smoothed.
    windows = sum(
        weight * levels[np.clip(near + step, first, last).clip(0)]
        for step, weight in ((-1, 0.25), (0, 0.5), (1, 0.25))
    )
    means = np.mean(windows, axis=1, keepdims=True)
    beats = np.array([-1.0, *(beat.seconds for beat in analysis.visual_beats), np.inf])
    after = np.searchsorted(beats, trace.seconds)
    apart = np.minimum(beats[after] - trace.seconds, trace.seconds - beats[after - 1])
    nearness = (1 - apart * MOTION_RATE_HZ).clip(0)
    trace.values = np.column_stack([means, windows - means, BEAT_STEPS * nearness])
    return trace
