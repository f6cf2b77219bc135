"""Two pictures compared by their pattern of cuts, and by when they speed up or change colour.

This much of a picture outlasts a crop or a grade, and a cue with no detail still has it. One moment
says little, so the evidence is added up over stretches, as the logarithm of the odds.
"""

from itertools import compress

import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.fingerprint import Trace
from vbgm.revision.recut.likeness.comparison import MISMATCH, Comparison, Costs, only_in, runs_of
from vbgm.revision.recut.likeness.traces import both_have_fingerprints, speed_levels
from vbgm.support.arrays import Floats

# The figures below were set on versions of real clips; docs/recuts.md has the result.
# A change of this many steps is as likely to be noise.
NOISE_STEPS = 1.0
# A sample costs a little less than new footage. It earns for changing as the old one does, past
# the second figure's share of the most that it could, and pays for an old cut that it lacks.
UNKNOWN, GAIN, CHANCE_SHARE, MISSING_CUT = 0.95, 0.6, 0.15, 1.5
# Changes stay alike for about this many samples, which makes that many count as one.
ALIKE_SAMPLES = 1.5
# By chance, a shot could as well have any length up to this many times its own.
LENGTH_SPREAD = 4.0
# Chance gives a stretch about the logarithm of the number of places where it was tried. It is kept
# within the first figure of that, if all the stretches together pass it by the second, and by the
# third for each of them.
SLACK, SURE, SURE_FOR_EACH = 2.0, 4.0, 0.2
# Cuts meet within this many frames.
REACH_FRAMES = 1.5


class RhythmComparison(Comparison):
    """How the motion changes within each shot, and the fingerprint too where both have one."""

    costs = Costs(10.0, 5.0, 2.5, np.inf)

    def __init__(self, old: Analysis, new: Analysis) -> None:
        super().__init__(old, new)
        by_sight = both_have_fingerprints(old, new)
        self.old, self.new = (_changes(each, by_sight=by_sight) for each in (old, new))

    def nearest_seconds(self, count: int) -> Floats:
        """One sample is like many, so each has the times that suit its whole piece."""
        old, nearest = self.old.values, []
        for piece in self.pieces:
            new = self.new.values[piece.samples]
            padded = np.pad(old, ((len(new), len(new)), (0, 0)))
            sums = np.sum(list(map(np.correlate, padded.T, new.T)), axis=0)
            peaks = np.where((sums >= np.roll(sums, 1)) & (sums > np.roll(sums, -1)), sums, -np.inf)
            firsts = np.resize(np.argsort(-peaks)[:count], count) - len(new)
            nearest.append((firsts + np.arange(len(new))[:, None] + 0.5) / MOTION_RATE_HZ)
        return np.concatenate(nearest)

    def misfits(self, samples: slice, shifts_seconds: Floats) -> tuple[Floats, Floats]:
        """The error is the cost."""
        seconds = self.new.seconds[samples] - shifts_seconds[:, None]
        old, new = self.old.at(seconds), self.new.values[samples]
        most = np.linalg.norm(old, axis=2) * np.linalg.norm(new, axis=1)
        alike = (np.sum(old * new, axis=2) - CHANCE_SHARE * most) / new.shape[1] ** 0.25
        shots = self.old.shots_at(seconds)
        missing = np.diff(shots, axis=1, prepend=shots[:, :1]) != 0
        costs = np.minimum(UNKNOWN - GAIN * alike + MISSING_CUT * missing, MISMATCH - 0.1)
        costs[self.outside(seconds)] = MISMATCH
        return costs, costs

    def believed(self, shifts_seconds: Floats) -> Floats:
        """A stretch counts by how alike it changes, and by its cuts that fall on old ones."""
        runs = runs_of(shifts_seconds, REACH_FRAMES * self.frame_seconds)
        evidence = np.array([self._evidence(run, shifts_seconds[run.start]) for run in runs])
        evidence -= np.log(len(self.old.seconds))
        sure = evidence.clip(0).sum() >= SURE + SURE_FOR_EACH * len(runs)
        return only_in(compress(runs, sure & (evidence >= -SLACK)), shifts_seconds)

    def _evidence(self, run: slice, shift: float) -> float:
        seconds = self.new.seconds[run]
        products = np.sum(self.old.at(seconds - shift) * self.new.values[run], axis=1)
        deviations = max(products.sum(), 0) / np.sqrt(np.sum(products**2) + 1e-3)
        reach = REACH_FRAMES * self.frame_seconds
        first, last = self.new.shots_at(seconds[[0, -1]])
        cuts, old_cuts = self.new.edges[max(first, 1) : last + 2] - shift, self.old.edges[1:-1]
        cuts = cuts[cuts < self.new.edges[-1] - shift]
        met = cuts[np.abs(cuts[:, None] - old_cuts).min(axis=1, initial=np.inf) < reach]
        # Any one cut can be put on any other, and shots of one length say no more than one does.
        lengths = np.unique(np.round(np.diff(met) / (2 * reach)))
        odds = np.log(np.maximum(lengths, 1) * LENGTH_SPREAD).sum()
        return float(deviations**2 / 2 / ALIKE_SAMPLES + odds)


def _changes(analysis: Analysis, *, by_sight: bool) -> Trace:
    """Each value's change over a sample either way in the shot, of at most 1 either way."""
    values = speed_levels(analysis)[:, None]
    trace = Trace(analysis, np.hstack([values, Trace.of(analysis).values]) if by_sight else values)
    samples, shots = np.arange(len(values)), trace.shots_at(trace.seconds)
    earlier, later = (
        np.clip(samples + step, trace.firsts[shots], trace.firsts[shots + 1] - 1)
        for step in (-1, 1)
    )
    change = trace.values[later] - trace.values[earlier]
    trace.values = change / np.hypot(change, NOISE_STEPS + np.median(np.abs(change), axis=0))
    return trace
