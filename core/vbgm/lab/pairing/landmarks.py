"""Audio fingerprints: pairs of spectral peaks that agree on an offset (Wang, 2003).

A chip holds its notes at one level, so the loudest moment of a partial is anybody's guess. The
peaks here are those of its rise, and are told apart by semitone, since a logged piece has lost the
game's own tuning.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

SAMPLE_RATE, _WINDOW, _HOP = 11_025, 1024, 256
FRAME_SECONDS = _HOP / SAMPLE_RATE
_LOWEST_HZ, _HIGHEST_HZ = 120, 4000
# A partial's rise is measured over this many frames, about the length of the window.
_RISE_FRAMES = 3
# Under this amplitude, -70 dBFS, a peak is an encoder's noise.
_QUIETEST = 3e-4
PEAKS_PER_SECOND = 30
# Each peak is paired with this many that come after it, within this many frames.
_FAN_OUT, _REACH_FRAMES = 16, 62


@dataclass(frozen=True)
class Match:
    """The piece that fits a clip best."""

    piece: int
    offset_seconds: float
    """Where in the piece the clip starts."""
    confidence: float
    """The share of the clip's peaks that agree on that offset."""
    seconds: int
    """How many of the clip's seconds hold such a peak."""


def find_peaks(sound: NDArray[np.float32]) -> tuple[Ints, Ints]:
    """The frame and the semitone of each peak of mono sound, in order of time."""
    padded = np.pad(sound, (_RISE_FRAMES * _HOP + _WINDOW // 2, _WINDOW // 2))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP]
    size = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW).astype(np.float32))) * 4 / _WINDOW
    root = np.sqrt(size)
    rise = root[_RISE_FRAMES:] - cv2.dilate(root, np.ones((1, 3), np.uint8))[:-_RISE_FRAMES]
    size = size[_RISE_FRAMES:]
    lowest, highest = (hertz * _WINDOW // SAMPLE_RATE for hertz in (_LOWEST_HZ, _HIGHEST_HZ))
    is_peak = (rise == cv2.dilate(rise, np.ones((7, 7), np.uint8))) & (size > _QUIETEST)
    at, bins = np.nonzero((is_peak & (rise > 0.2 * root[_RISE_FRAMES:]))[:, lowest:highest])
    bins += lowest

    second = (at * FRAME_SECONDS).astype(int)
    order = np.lexsort((-rise[at, bins], second))
    rank = np.arange(len(order)) - second[order].searchsorted(second[order])
    kept = np.sort(order[rank < PEAKS_PER_SECOND])
    at, bins = at[kept], bins[kept]
    # The centre of gravity finds a partial between two bins, which low semitones need.
    around = bins[:, None] + [-1, 0, 1]
    centres = (
        np.average(around, axis=1, weights=size[at[:, None], around] ** 2) if len(at) else bins
    )
    return at, np.rint(69 + 12 * np.log2(centres * SAMPLE_RATE / _WINDOW / 440)).astype(int)


def _pairs(frames: Ints, semitones: Ints) -> tuple[Ints, Ints]:
    """Each pair's hash, whose lowest bits are the frames between, and its first peak's index."""
    first = np.repeat(np.arange(len(frames)), _FAN_OUT)
    # Partials of one note would pair with each other in any piece, so a pair spans some time.
    second = (frames.searchsorted(frames + 3)[:, None] + np.arange(_FAN_OUT)).ravel()
    first, second = first[second < len(frames)], second[second < len(frames)]
    apart = frames[second] - frames[first]
    hashes = (semitones[first] << 7 | semitones[second]) << 6 | apart
    return hashes[apart <= _REACH_FRAMES], first[apart <= _REACH_FRAMES]


def build_index(peaks: Sequence[tuple[Ints, Ints]]) -> Ints:
    """Rows of hashes, pieces and frames for some pieces' `find_peaks`, in order of hash."""
    columns = []
    for piece, (frames, semitones) in enumerate(peaks):
        hashes, first = _pairs(frames, semitones)
        columns.append(np.stack([hashes, np.full(len(hashes), piece), frames[first]]))
    index = np.hstack(columns)
    return np.ascontiguousarray(index[:, index[0].argsort()])


def best_match(sound: NDArray[np.float32], index: Ints) -> Match | None:
    """The piece and offset that the most peaks agree on. It may still be chance."""
    frames, semitones = find_peaks(sound)
    hashes, first = _pairs(frames, semitones)
    # A peak can fall a frame either way, and so can the time between two.
    starts, ends = index[0].searchsorted(hashes - 1), index[0].searchsorted(hashes + 2)
    counts = ends - starts
    if not counts.any():
        return None
    found = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
    peak = np.repeat(first, counts)
    early = int(frames[-1]) + 1
    span = int(index[2].max()) + early + 2
    places = index[1, found] * span + index[2, found] - frames[peak] + early
    place = int(np.convolve(np.bincount(places), [0.8, 1, 0.8], "full")[1:].argmax())
    # One pair is often luck; a peak agrees when several of its pairs do.
    agreeing = np.bincount(peak[np.abs(places - place) <= 1], minlength=len(frames)) >= 3
    piece, offset = divmod(place, span)
    return Match(
        piece,
        (offset - early) * FRAME_SECONDS,
        float(agreeing.mean()),
        len(np.unique((frames[agreeing] * FRAME_SECONDS).astype(int))),
    )
