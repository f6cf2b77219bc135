"""Equalisers, and filtering a stream of blocks by FFT.

The transforms are OpenCV's, which take half the time of NumPy's. Spectra are in its packed form:
a row of real numbers for each row of sound, and as long.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from vbgm.audio.loudness import POWER_SAMPLES, SAMPLE_RATE
from vbgm.media.sound import Samples
from vbgm.styles.style import Equaliser

Spectra = NDArray[np.float32]

# An equaliser works on frames that fit the processor's cache. The rest of its FFT holds the
# response, whose 83 ms are enough for a low cut at 30 Hz.
FRAME_SAMPLES, _FFT_SAMPLES = 6 * POWER_SAMPLES, 2**15
_RESPONSE_SAMPLES = _FFT_SAMPLES - FRAME_SAMPLES
BLOCK_SAMPLES = 12 * FRAME_SAMPLES
# A low cut goes no deeper than this, which keeps its response short.
_LOW_CUT_FLOOR = 10 ** (-30 / 20)


def spectra_of(rows: NDArray[np.floating], size: int) -> Spectra:
    """Of each row of samples, followed by silence."""
    padded = np.zeros((len(rows), size), np.float32)
    padded[:, : rows.shape[1]] = rows
    return np.asarray(cv2.dft(padded, flags=cv2.DFT_ROWS), np.float32)


def product(first: Spectra, second: Spectra) -> Spectra:
    """Of spectra, row by row or one row with all."""
    out = np.empty(np.broadcast_shapes(first.shape, second.shape), np.float32)
    # The packed form is a real number, then complex ones, then a real one.
    ends = np.s_[:, :: first.shape[1] - 1]
    out[ends] = first[ends] * second[ends]
    pairs = [each[:, 1:-1].view(np.complex64) for each in (first, second, out)]
    np.multiply(pairs[0], pairs[1], out=pairs[2])
    return out


def sound_of(spectra: Spectra) -> Samples:
    """The reverse of `spectra_of`."""
    flags = cv2.DFT_ROWS | cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE
    return np.asarray(cv2.idft(spectra, flags=flags), np.float32)


@lru_cache(maxsize=64)
def equaliser_spectrum(low_cut_hz: float, *curves: Equaliser) -> Spectra:
    """A second-order low cut and some curves, with minimum phase, so that nothing rings early."""
    hertz = np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE).clip(1)
    nepers = np.log(_LOW_CUT_FLOOR + (1 - _LOW_CUT_FLOOR) / np.hypot(1, (low_cut_hz / hertz) ** 2))
    for curve in filter(None, curves):
        points_hz, decibels = np.transpose(curve)
        nepers += np.interp(np.log(hertz), np.log(points_hz), decibels) * np.log(10) / 20
    # Folding the cepstrum onto positive times gives the minimum phase.
    cepstrum = np.fft.irfft(nepers)[: _FFT_SAMPLES // 2]
    cepstrum[1:] *= 2
    response = np.fft.irfft(np.exp(np.fft.rfft(cepstrum, _FFT_SAMPLES)))[:_RESPONSE_SAMPLES]
    response *= np.cos(np.linspace(0, 1, _RESPONSE_SAMPLES) ** 2 * np.pi / 2)
    return spectra_of(response[None], _FFT_SAMPLES)


def equalised_sums(rows: Sequence[Samples], equalisers: Spectra, routing: Samples) -> Samples:
    """Filter rows of whole frames, each with its equaliser, and mix them by a matrix.

    The result is longer than the rows by the filters' response.
    """
    sums = np.zeros((len(routing), len(rows[0]) + _RESPONSE_SAMPLES), np.float32)
    frames = np.zeros((len(rows), _FFT_SAMPLES), np.float32)
    for start in range(0, len(rows[0]), FRAME_SAMPLES):
        for row, frame in zip(rows, frames, strict=True):
            frame[:FRAME_SAMPLES] = row[start : start + FRAME_SAMPLES]
        spectra = product(np.asarray(cv2.dft(frames, flags=cv2.DFT_ROWS), np.float32), equalisers)
        sums[:, start : start + _FFT_SAMPLES] += sound_of(routing @ spectra)
    return sums
