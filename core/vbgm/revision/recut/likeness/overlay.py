"""A new picture laid over an old one, so that their edges can be compared.

Images are compared by the direction of their slopes, with every clear slope counting the same. A
grade changes few directions, and a caption counts for no more than the room that it takes.

A framing is four numbers: the new frame's width and height, and its centre's place across and down
from the old frame's centre, all in the old frame's widths and heights. A crop is less than 1 wide,
and a picture with bars added is more than 1 high or wide.
"""

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import Analysis
from vbgm.cue.detail import Detail, Singles, grid_for
from vbgm.cue.fingerprint import Trace
from vbgm.support.arrays import Floats

WHOLE = np.array([[1.0, 1.0, 0.0, 0.0]])
"""Just the framing in which one frame covers the other exactly."""

# The figures below were set on versions of real clips; docs/recuts.md has the result.
# The grid has about this many cells.
GRID_CELLS = 480
# A slope of this many levels a cell counts for half as much as a steep one.
FAINT_LEVELS = 2.5
# The blur, in cells, that lets an image be read between its cells.
BLUR_CELLS = 0.5
# A row or column at the frame's edge that never varies by more levels than this is a bar.
BAR_LEVELS = 8.0


class Overlay:
    """Two pictures' detail, on a grid over the old frame."""

    def __init__(self, old: Analysis, new: Analysis) -> None:
        before, after = Detail.of(old), Detail.of(new)
        self.rows, self.columns = grid_for(before.aspect, GRID_CELLS)
        self.height_per_width = before.aspect / after.aspect
        """Of any framing that does not stretch the picture."""
        self._images, self._inside = after.images, _inside_bars(after.images)
        down, across, self._shown = self._readers(before.images, _inside_bars(before.images), WHOLE)
        slopes = _slopes(down @ before.images @ across) * np.tile(self._shown, 2)
        self.old = Trace(old, slopes)
        self.old_energies = self.energies(slopes)
        """How much each old sample shows in each cell, from 0 to 1."""

    def framed(self, samples: NDArray[np.intp], framings: Floats) -> tuple[Singles, Singles]:
        """New samples as they lie on the old frame, and the cells that both pictures show.

        The shapes are (samples, framings, 2 x cells) and (framings, cells).
        """
        down, across, shown = self._readers(self._images, self._inside, framings)
        shown *= self._shown
        return self.unlined(_slopes(down @ self._images[samples, None] @ across), shown), shown

    def unlined(self, slopes: Singles, shown: Singles) -> Singles:
        """Slopes in the `shown` cells, less what is the same all along a row or a column.

        Skies, horizons, bars and the boxes of captions are that, and are alike in any footage.
        """
        inside = shown.reshape(*shown.shape[:-1], 1, self.rows - 1, self.columns - 1)
        field = slopes.reshape(*slopes.shape[:-1], 2, *inside.shape[-2:]) * inside
        across, down = np.ones((inside.shape[-1], 1), "f4"), np.ones((1, inside.shape[-2]), "f4")
        field -= (field @ across) / np.maximum(inside @ across, 1) * inside
        field -= (down @ field) / np.maximum(down @ inside, 1) * inside
        return field.reshape(*field.shape[:-3], -1)

    def blurred(self, slopes: Singles, deviation_cells: float) -> Singles:
        """Slopes without the fine part, which a picture that was made smaller no longer has."""
        down, across = (blur(count - 1, deviation_cells) for count in (self.rows, self.columns))
        field = (slopes.reshape(-1, len(across)) @ across.T).reshape(-1, len(down), len(across))
        return (down @ field).reshape(slopes.shape)

    @staticmethod
    def energies(slopes: Singles) -> Singles:
        """The squared length of each cell's slope."""
        falling, rising = np.split(slopes * slopes, 2, axis=-1)
        energies: Singles = falling + rising
        return energies

    def _readers(
        self, images: Singles, inside: Floats, framings: Floats
    ) -> tuple[Singles, Singles, Singles]:
        """For each framing, the matrices that put an image on the grid, and where it has slopes."""
        down, rows = _reader(self.rows, images.shape[1], inside[0], framings[:, 1::2])
        across, columns = _reader(self.columns, images.shape[2], inside[1], framings[:, ::2])
        shown = (rows[:, :, None] & columns[:, None, :]).reshape(len(framings), -1)
        return down, np.ascontiguousarray(across.swapaxes(1, 2)), shown.astype(np.float32)


def blur(count: int, deviation: float) -> Singles:
    """The matrix that blurs a line of so many values."""
    apart = np.arange(count)[:, None] - np.arange(count)
    weights = np.exp(-0.5 * np.minimum((apart / deviation) ** 2, 40), dtype=np.float32)
    normalised: Singles = weights / weights.sum(axis=1, keepdims=True)
    return normalised


def correlation_of(products: Singles, energy: Singles, other_energy: Singles) -> Singles:
    """Of two sets of slopes, from their product and each one's with itself."""
    both = np.sqrt((energy + 0.1) * (other_energy + 0.1))
    return (products / both).astype(np.float32, copy=False)


def evidence_of(products: Singles, energy: Singles, other_energy: Singles) -> Singles:
    """How far that correlation is from chance: Fisher's z, with energy for the number of cells."""
    correlation = correlation_of(products, energy, other_energy).clip(0, 0.97)
    evidence: Singles = np.arctanh(correlation) * np.sqrt(np.minimum(energy, other_energy))
    return evidence


def _reader(
    count: int, length: int, inside: Floats, spans: Floats
) -> tuple[Singles, NDArray[np.bool_]]:
    """Matrices that read a line of cells into `count` others, for each (size, centre) it has."""
    spans, which = np.unique(spans, axis=0, return_inverse=True)
    size, centre = spans.T[:, :, None]
    places = (((np.arange(count) + 0.5) / count - 0.5 - centre) / size + 0.5) * length
    step = length / count / size
    # The line's own cells have averaged it already, which is a blur with a variance of 1/12.
    variance = np.maximum((BLUR_CELLS**2 + 1 / 12) * step**2 - 1 / 12, 0.8 * BLUR_CELLS**2)
    apart = np.arange(length) + 0.5 - places.clip(0, length)[:, :, None]
    lit = (np.arange(length) >= inside[0]) & (np.arange(length) < inside[1])
    weights = np.exp(np.maximum(-0.5 * apart**2 / variance[:, :, None], -30)) * lit
    weights /= weights.sum(axis=2, keepdims=True)
    shown = (places > inside[0] + 0.3 * step) & (places < inside[1] - 0.3 * step)
    which = which.ravel()
    return weights.astype(np.float32)[which], (shown[:, 1:] & shown[:, :-1])[which]


def _slopes(images: Singles) -> Singles:
    """The slope along both diagonals at each corner between cells, shortened to at most 1."""
    falling = images[..., 1:, 1:] - images[..., :-1, :-1]
    rising = images[..., 1:, :-1] - images[..., :-1, 1:]
    scale = (falling * falling + rising * rising + np.float32(2 * FAINT_LEVELS**2)) ** -0.5
    both = np.stack([falling * scale, rising * scale], axis=-3)
    return both.reshape(*images.shape[:-2], -1)


def _inside_bars(images: Singles) -> Floats:
    """The first and last edge, down and across, of the cells that are clear of any bars."""
    edges = []
    for others in ((0, 2), (0, 1)):
        lit = np.flatnonzero(np.ptp(images, axis=others) > BAR_LEVELS)
        length = images.shape[3 - others[1]]
        first, last = (lit[0], lit[-1] + 1) if len(lit) > 3 else (0, length)
        # The cell next to a bar is part bar.
        edges.append((first + (first > 0), last - (last < length)))
    return np.array(edges, float)
