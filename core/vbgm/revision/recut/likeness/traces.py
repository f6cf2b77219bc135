"""Two pictures compared by a few numbers for each moment: their fingerprints, or their motion."""

import cv2
import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.fingerprint import MEANS, Trace, sample_count
from vbgm.revision.recut.likeness.comparison import MISMATCH, PLAIN_MATCH, Comparison, Costs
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
# Less footage than this is often alike by chance, unless it is half of the picture.
LEAST_SAMPLES = 10
# Motion is measured across a cut from this long before it, and until this long after it if the new
# shot is still.
_BEFORE_CUT_SECONDS, _AFTER_CUT_SECONDS = 0.15, 0.55
# Steps for a visual beat that falls exactly on a sample.
BEAT_STEPS = 2.0
# Footage that was only cut again has a usual error of under this many times the noise.
EXACT_NOISES = 1.5
COSTS_BY_SIGHT = Costs(3.0, 0.6, 0.5, 2.0)
# Motion is often alike by chance, so it takes more to change the shift and cuts count for more.
COSTS_BY_MOTION = Costs(9.0, 5.0, 3.0, 2.0)


class TraceComparison(Comparison):
    """Two pictures, by their fingerprints or by their motion."""

    def __init__(self, old: Analysis, new: Analysis) -> None:
        super().__init__(old, new)
        by_sight = both_have_fingerprints(old, new)
        self.costs = COSTS_BY_SIGHT if by_sight else COSTS_BY_MOTION
        self.old, self.new = map(_sight if by_sight else _movement, (old, new))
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
        pattern = np.linalg.norm(values[:, MEANS if by_sight else 1 :], axis=1)
        self.plain = pattern < (PLAIN if by_sight else PLAIN / 2)
        self.noise = NOISE**2 + (0.1 * change) ** 2
        """For each new sample, the squared distance that says nothing about timing."""
        allowed = np.minimum(0.5 * change, PATTERN_SHARE * pattern)
        self.tolerance = (2 * NOISE) ** 2 + (PATTERN_SHARE * pattern) ** 2 + allowed**2
        """For each new sample, the squared distance past which it is other footage."""

    def misfits(self, samples: slice, shifts_seconds: Floats) -> tuple[Floats, Floats]:
        """The error is the squared distance from the old picture."""
        seconds = self.new.seconds[samples] - shifts_seconds[:, None]
        errors = np.sum((self.old.at(seconds) - self.new.values[samples]) ** 2, axis=2)
        tolerance = self.tolerance[samples]
        matches = (errors < tolerance) & ~self.outside(seconds)
        misfits = np.log(np.where(matches, errors, tolerance) + self.noise[samples])
        return misfits, np.where(matches, PLAIN_MATCH * self.plain[samples], MISMATCH)

    def believed(self, shifts_seconds: Floats) -> Floats:
        """Plain cards alone, or a moment, are believed only if they are most of the picture."""
        known = ~np.isnan(shifts_seconds)
        chance = (np.all(self.plain[known]) or known.sum() < LEAST_SAMPLES) and known.mean() < 0.5
        return shifts_seconds * np.nan if chance else shifts_seconds

    def exact_share(self, shifts_seconds: Floats) -> float:
        """The share of samples with a shift, or 0 if they differ by more than compression."""
        known = ~np.isnan(shifts_seconds)
        if not known.any():
            return 0.0
        old = self.old.at((self.new.seconds - shifts_seconds)[known])
        errors = np.sum((old - self.new.values[known]) ** 2, axis=1)
        return float(known.mean()) if np.median(errors / self.noise[known]) < EXACT_NOISES else 0.0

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


def both_have_fingerprints(old: Analysis, new: Analysis) -> bool:
    """A cue of format 1 has none."""
    return bool(old.fingerprint and new.fingerprint)


def speed_levels(analysis: Analysis) -> Floats:
    """Each sample's motion, in steps that are the same share of any speed."""
    count = sample_count(analysis.duration_seconds)
    speeds = np.array(analysis.motion[:count] or [0.0])
    speeds = np.pad(speeds, (0, count - len(speeds)), "edge")
    # A still shot seems to move beside a cut, by a share of the other shot's speed.
    trace = Trace(analysis)
    shots = trace.shots_at(trace.seconds)
    first = np.searchsorted(trace.seconds, trace.edges + _AFTER_CUT_SECONDS)[shots]
    last = np.searchsorted(trace.seconds, trace.edges - _BEFORE_CUT_SECONDS)[shots + 1] - 1
    clear = np.where(first <= last, np.arange(count).clip(first, last), np.arange(count))
    speeds = np.where(speeds[clear] < STILL_SPEED, speeds[clear], speeds)
    levels: Floats = MOTION_STEPS * np.log2(speeds + STILL_SPEED)
    return levels


def _sight(analysis: Analysis) -> Trace:
    trace = Trace.of(analysis)
    trace.values[:, :MEANS] *= MEAN_WEIGHT
    return trace


def _movement(analysis: Analysis) -> Trace:
    """Each moment's speed, how the speed around it differs, and its visual beat."""
    levels = speed_levels(analysis)
    count = len(levels)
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
