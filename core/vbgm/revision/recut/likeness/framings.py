"""How each piece of a new picture is cropped from the old one, or set inside a larger frame.

1. A few pieces are tried in every framing, at every moment of the old picture. The framings that
   suit most of them are the usual ones.
2. Every piece is tried in those. If it fits none of them well, they are slid across the frame,
   since an editor who crops follows the subject from shot to shot.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import MOTION_RATE_HZ
from vbgm.cue.detail import Singles
from vbgm.revision.recut.likeness.overlay import (
    WHOLE,
    Overlay,
    correlation_of,
    evidence_of,
)
from vbgm.support.arrays import Floats

# The figures below were set on versions of real clips; docs/recuts.md has the result.
# Framings are tried this many cells apart, and at sizes that differ by this factor.
STEP_CELLS, SIZE_STEP = 0.9, 1.09
# A picture may be enlarged this much past filling the new frame, or shrunk past fitting inside it.
MOST_ZOOM, MOST_SHRINK = 2.1, 1.3
# The evidence that chance gives to some framing, and the correlation that needs no better one.
CHANCE, GOOD = 7.0, 0.85
# These bound the work: searches of every framing in each step, and the number of usual framings.
SURVEYS, LATE_SEARCHES, USUAL = 8, 8, 4
# Framings are no longer slid once this many pieces in a row have shown nothing of the old picture.
PATIENCE = 30
# Samples that stand for a piece, and the search's best places that are looked at closely.
PROBES, LEADS = 3, 3
# In a pan, a crop to one side looks like another moment. This much correlation favours the centre.
CENTRE_GAIN = 0.015
_NEAR_SECONDS = np.linspace(-1.5, 1.5, 13) / MOTION_RATE_HZ


@dataclass(frozen=True)
class _Fit:
    framing: Floats
    correlation: float
    evidence: float


def find_framings(overlay: Overlay, seconds: Floats, pieces: Sequence[slice]) -> list[Floats]:
    """For each piece of the new samples, which are at `seconds`, the framings to compare it in."""
    everything = _every_framing(overlay)
    filling, fitting = (_sized(overlay, width) for width in _plain_widths(overlay))
    plain = np.unique([*WHOLE, filling, fitting], axis=0)
    searches = [_Search(overlay, seconds, piece) for piece in pieces]

    shares = np.array_split(np.arange(len(pieces)), min(SURVEYS, len(pieces)))
    surveyed = [
        searches[max(share, key=lambda each: pieces[each].stop - pieces[each].start)]
        for share in shares
    ]
    found = plain
    for search in surveyed:
        search.try_in(found)
        search.improve(_slid(overlay, filling))
        search.improve(everything)
        found = np.unique([*found, search.fit.framing], axis=0)
    votes = sum(search.everywhere(found)[0] ** 2 for search in surveyed)
    usual = found[np.argsort(-votes)[:USUAL]]

    slid = np.concatenate([_slid(overlay, usual[0]), _slid(overlay, filling)])
    framings, left, patience = [], LATE_SEARCHES, PATIENCE
    for search in searches:
        usually = search.try_in(np.concatenate([usual, plain]))
        if patience > 0 or search in surveyed:
            search.improve(slid)
        patience = PATIENCE if search.fit.evidence >= CHANCE else patience - 1
        if search.fit.evidence < CHANCE and left and search not in surveyed:
            left -= 1
            search.improve(everything, least_evidence=CHANCE)
        framings.append(np.unique([usual[0], usually.framing, search.fit.framing], axis=0))
    return framings


class _Search:
    """The framing in which one piece is most like some stretch of the old picture."""

    def __init__(self, overlay: Overlay, seconds: Floats, piece: slice) -> None:
        shares = (np.arange(PROBES) + 0.5) / PROBES
        self._probes = np.unique(piece.start + (shares * (piece.stop - piece.start)).astype(int))
        self._probe_seconds = seconds[self._probes] - seconds[self._probes[0]]
        self._overlay = overlay
        self.fit = _Fit(WHOLE[0], 0.0, 0.0)
        """The best so far."""

    def try_in(self, framings: Floats) -> _Fit:
        """Try a few framings as they are, and return the best of them."""
        starts = self.everywhere(framings)[1]
        fits = [
            self._closest(self._old_near(start), framing[None])
            for framing, start in zip(framings, starts, strict=True)
        ]
        best = max(fits, key=lambda fit: fit.evidence)
        self.fit = max(best, self.fit, key=lambda fit: fit.evidence)
        return best

    def improve(self, framings: Floats, *, least_evidence: float = 0.0) -> None:
        """Unless the fit is good, search these framings, and adjust the most promising."""
        if self.fit.correlation >= GOOD and self.fit.evidence >= CHANCE:
            return
        evidence, starts = self.everywhere(framings)
        for _ in range(LEADS):
            lead = evidence.argmax()
            if evidence[lead] <= 0.4 * self.fit.evidence:
                break
            old, framing = self._old_near(starts[lead]), framings[lead]
            for step in (0.45, 0.25, 0.12):
                fit = self._closest(old, _around(self._overlay, framing, step))
                framing = fit.framing
            if fit.evidence > max(1.03 * self.fit.evidence, least_evidence):
                self.fit = fit
            evidence[np.abs(framings - framings[lead]).max(axis=1) < 0.08] = 0

    def everywhere(self, framings: Floats) -> tuple[Floats, NDArray[np.intp]]:
        """For each framing, the most evidence for any old sample as the first probe, and which."""
        overlay, count = self._overlay, len(self._overlay.old.values)
        laters = np.minimum(self._probes - self._probes[0], count)
        best, starts = [], []
        for some in np.array_split(framings, 1 + len(framings) * max(count, 2000) // 400_000):
            new, shown = overlay.framed(self._probes, some)
            old_energy = shown @ overlay.old_energies.T
            total = np.zeros_like(old_energy)
            for slopes, later in zip(new, laters, strict=True):
                energy = np.einsum("fc,fc->f", slopes, slopes)[:, None]
                products = slopes @ overlay.old.values[later:].T
                total[:, : count - later] += evidence_of(products, energy, old_energy[:, later:])
            best.append(total.max(axis=1) / len(laters))
            starts.append(total.argmax(axis=1))
        return np.concatenate(best), np.concatenate(starts)

    def _old_near(self, sample: int) -> Singles:
        """The old slopes for each probe, at a few times around that sample for the first."""
        old = self._overlay.old
        return old.at(old.seconds[sample] + self._probe_seconds[:, None] + _NEAR_SECONDS)

    def _closest(self, old: Singles, framings: Floats) -> _Fit:
        new, shown = self._overlay.framed(self._probes, framings)
        # Neighbouring framings mostly show the same cells, and share the old picture's energy.
        alike = [row.tobytes() for row in shown]
        energies = {
            key: np.sum(self._overlay.unlined(old, cells) ** 2, axis=2)
            for key, cells in dict(zip(alike, shown, strict=True)).items()
        }
        sums = (
            new @ old.swapaxes(1, 2),
            np.sum(new * new, axis=2, keepdims=True),
            np.stack([energies[key] for key in alike], axis=1),
        )
        correlation, evidence = correlation_of(*sums).mean(axis=0), evidence_of(*sums).mean(axis=0)
        centred = CENTRE_GAIN * np.sum(framings[:, 2:] == 0, axis=1, keepdims=True)
        best = np.unravel_index(np.argmax(correlation + centred), correlation.shape)
        return _Fit(framings[best[0]], float(correlation[best]), float(evidence[best]))


def _plain_widths(overlay: Overlay) -> list[float]:
    """Those at which the old picture just fills the new frame, and just fits inside it."""
    return sorted((1.0, 1 / overlay.height_per_width))


def _sized(overlay: Overlay, width: float) -> Floats:
    return np.array([width, width * overlay.height_per_width, 0.0, 0.0])


def _every_framing(overlay: Overlay) -> Floats:
    """From a close crop of the old picture to all of it, small, inside the new frame."""
    fills, fits = _plain_widths(overlay)
    between = np.geomspace(fills, fits, 1 + int(np.ceil(np.log(fits / fills) / np.log(SIZE_STEP))))
    closer, wider = (
        SIZE_STEP ** np.arange(1, np.log(most) / np.log(SIZE_STEP))
        for most in (MOST_ZOOM, MOST_SHRINK)
    )
    framings = [WHOLE]
    for width in (*(fills / closer), *between, *(fits * wider)):
        framings.append(_slid(overlay, _sized(overlay, width), keep_bars=width != fits))
    return np.concatenate(framings)


def _slid(overlay: Overlay, framing: Floats, *, keep_bars: bool = True) -> Floats:
    """A framing's size at every place where one frame lies within the other, across and down."""
    places = []
    for axis, cells in enumerate((overlay.columns, overlay.rows)):
        room = abs(1 - framing[axis]) / 2
        if framing[axis] > 1 and keep_bars:
            places.append(framing[2 + axis : 3 + axis])
        else:
            steps = round(room * cells / STEP_CELLS)
            places.append(np.arange(-steps, steps + 1) * room / max(steps, 1))
    across, down = (each.ravel() for each in np.meshgrid(*places))
    return np.column_stack([np.tile(framing[:2], (len(across), 1)), across, down])


def _around(overlay: Overlay, framing: Floats, step: float) -> Floats:
    """A framing and its neighbours, that share of the search's steps away, or at the centre."""
    moves = np.array([0, -step, step])
    sizes = SIZE_STEP**moves
    across = np.append(framing[2] + moves * STEP_CELLS / overlay.columns, 0)
    down = np.append(framing[3] + moves * STEP_CELLS / overlay.rows, 0)
    size, across, down = (each.ravel() for each in np.meshgrid(sizes, across, down))
    return np.column_stack([size * framing[0], size * framing[1], across, down])
