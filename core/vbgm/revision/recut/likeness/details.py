"""Two pictures compared by their detail, however one is cropped, framed, graded or captioned."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.detail import Singles
from vbgm.revision.recut.likeness.comparison import (
    MISMATCH,
    PLAIN_MATCH,
    Comparison,
    Costs,
    only_in,
    runs_of,
)
from vbgm.revision.recut.likeness.framings import find_framings
from vbgm.revision.recut.likeness.overlay import Overlay, blur, correlation_of, evidence_of
from vbgm.support.arrays import Floats

# The figures below were set on versions of real clips; docs/recuts.md has the result.
# A sample is other footage under the first correlation, and beyond doubt from the second.
UNLIKE, ALIKE = 0.25, 0.55
# A sample with less energy than this is plain. A caption may add the second figure to it.
PLAIN, CAPTION = 3.0, 12.0
# What stays the same in a shot says little about timing, so it has this weight in an error.
STILL_WEIGHT = 0.04
# Changes are taken over this many samples, and a relative error under the last figure is noise.
LAG, NOISE = 3, 0.001
# Errors are smoothed over time and over the frame, with these deviations.
SMOOTH_SAMPLES, SMOOTH_CELLS = 0.9, 0.7
# The evidence that a stretch needs by itself, and where another stretch has that much.
SURE, LIKELY = 9.0, 5.5
# The error of a sample that is other footage.
_WORST = 3.0


class DetailComparison(Comparison):
    """The pictures' slopes, in the framings that each piece of the new one is found to have."""

    costs = Costs(4.0, 1.2, 2.5, 1.25)

    def __init__(self, old: Analysis, new: Analysis) -> None:
        super().__init__(old, new)
        self._overlay = Overlay(old, new)
        self.old = self._overlay.old
        pieces = [piece.samples for piece in self.pieces]
        found = find_framings(self._overlay, self.new.seconds, pieces)
        self._framings = {piece.start: each for piece, each in zip(pieces, found, strict=True)}

    def nearest_seconds(self, count: int) -> Floats:
        """Each sample is taken with its change, so that a still shot is told by its movements."""
        overlay, nearest = self._overlay, []
        changes = _changes(self.old.values)
        olds = (self.old.values, overlay.old_energies), (changes, overlay.energies(changes))
        for piece in self.pieces:
            new, shown = self._framed(piece.samples)
            still, moving = (
                correlation_of(
                    np.tensordot(ours, theirs, (2, 1)), _energy(ours)[..., None], shown @ energies.T
                )
                for ours, (theirs, energies) in zip((new, _changes(new)), olds, strict=True)
            )
            ranked = np.argsort(-(still + 0.5 * moving).max(axis=1), axis=1)
            nearest.append(self.old.seconds[ranked[:, :count]])
        return np.concatenate(nearest)

    def misfits(self, samples: slice, shifts_seconds: Floats) -> tuple[Floats, Floats]:
        """The error is mostly in how the pictures change, which a caption or grade leaves alone."""
        seconds = self.new.seconds[samples] - shifts_seconds[:, None]
        index = np.arange(seconds.shape[1])
        earlier = np.where(index >= LAG, index - LAG, np.minimum(index + LAG, index[-1]))
        # Reading between two samples halves their noise, and would draw the shift to there.
        smoothing = blur(len(index), SMOOTH_SAMPLES)
        errors, costs = np.full(seconds.shape, _WORST), np.full(seconds.shape, MISMATCH)
        for new, old in self._overlaid(samples, seconds):
            ours, theirs = _energy(new), _energy(old)
            correlation = correlation_of(np.einsum("tsc,sc->ts", old, new), ours, theirs)
            doubt = np.interp(correlation, (UNLIKE, ALIKE), (1.0, 0.0))
            plain = (theirs < PLAIN) & (ours < PLAIN + CAPTION)
            cost = np.where(correlation > UNLIKE, doubt, MISMATCH)
            cost = np.where(plain, PLAIN_MATCH * np.maximum(doubt, 1 - theirs / PLAIN), cost)
            left = smoothing @ self._overlay.blurred(old - new, SMOOTH_CELLS)
            change = _energy(left - left[:, earlier])
            # Beside an edit that shows no cut, only the change on one side is of the same footage.
            change = np.minimum(change, change[:, np.minimum(index + LAG, index[-1])])
            error = (STILL_WEIGHT * _energy(left) + change) / (ours + PLAIN)
            errors = np.minimum(errors, np.where(cost < MISMATCH, error, _WORST))
            costs = np.minimum(costs, cost)
        outside = self.outside(seconds)
        return np.log(np.where(outside, _WORST, errors) + NOISE), np.where(outside, MISMATCH, costs)

    def believed(self, shifts_seconds: Floats) -> Floats:
        """A stretch counts by how alike it looks, and by how alike it changes."""
        runs = runs_of(shifts_seconds, 1 / MOTION_RATE_HZ)
        still, changing = np.zeros(len(shifts_seconds)), np.zeros((len(shifts_seconds), 3))
        for piece in self.pieces:
            samples = piece.samples
            seconds = self.new.seconds[samples] - np.nan_to_num(shifts_seconds[samples])
            for new, old in self._overlaid(samples, seconds):
                sums = _sums(new, old)
                evidence = evidence_of(*sums.T)
                better = evidence > still[samples]
                still[samples][better] = evidence[better]
                changing[samples][better] = _sums(_changes(new), _changes(old))[better]
        evidence = np.array([np.quantile(still[run], 0.75) for run in runs])
        evidence += [evidence_of(*changing[run].sum(axis=0)) for run in runs]
        sure = evidence.max(initial=0) >= SURE
        return only_in(compress(runs, sure & (evidence >= LIKELY)), shifts_seconds)

    def _framed(self, samples: slice) -> tuple[Singles, Singles]:
        numbers = np.arange(samples.start, samples.stop)
        return self._overlay.framed(numbers, self._framings[samples.start])

    def _overlaid(self, samples: slice, old_seconds: Floats) -> Iterator[tuple[Singles, Singles]]:
        """In each of a piece's framings, its slopes and those of the old picture at some times."""
        old, (new, shown) = self.old.at(old_seconds), self._framed(samples)
        for ours, cells in zip(new.swapaxes(0, 1), shown, strict=True):
            yield ours, self._overlay.unlined(old, cells)


def _energy(slopes: Singles) -> Singles:
    energy: Singles = np.einsum("...c,...c->...", slopes, slopes)
    return energy


def _sums(new: Singles, old: Singles) -> Singles:
    return np.column_stack([np.sum(new * old, axis=1), _energy(new), _energy(old)])


def _changes(slopes: Singles) -> Singles:
    return np.gradient(slopes, axis=0) if len(slopes) > 1 else 0 * slopes
