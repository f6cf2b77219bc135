"""Equalisers, and filtering a stream of blocks by FFT.

Transforms are orthonormal: NumPy keeps only those in single precision, at twice the speed.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.loudness import POWER_SAMPLES, SAMPLE_RATE
from vbgm.media.sound import Samples
from vbgm.styles.style import Equaliser

Spectra = NDArray[np.complex64]

# An equaliser works on frames that fit the processor's cache. The rest of its FFT holds the
# response, whose 83 ms are enough for a low cut at 30 Hz.
FRAME_SAMPLES, _FFT_SAMPLES = 6 * POWER_SAMPLES, 2**15
_RESPONSE_SAMPLES = _FFT_SAMPLES - FRAME_SAMPLES
BLOCK_SAMPLES = 12 * FRAME_SAMPLES
# A low cut goes no deeper than this, which keeps its response short.
_LOW_CUT_FLOOR = 10 ** (-30 / 20)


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
    return np.fft.rfft(response, _FFT_SAMPLES).astype(np.complex64)


def equalised_frames(sound: Samples, spectrum: Spectra) -> Spectra:
    """Whole frames of sound, filtered, as spectra of shape (rows, frames, bins)."""
    frames = np.zeros((len(sound), sound.shape[1] // FRAME_SAMPLES, _FFT_SAMPLES), np.float32)
    frames[..., :FRAME_SAMPLES] = sound.reshape(len(sound), -1, FRAME_SAMPLES)
    spectra: Spectra = np.fft.rfft(frames, norm="ortho")  # type: ignore[assignment]
    spectra *= spectrum
    return spectra


def joined_frames(spectra: Spectra) -> Samples:
    """The sound of `equalised_frames`, and a frame more for the filter's response."""
    frames = np.fft.irfft(spectra, norm="ortho")
    sound = np.zeros((len(frames), frames.shape[1] + 1, FRAME_SAMPLES), np.float32)
    sound[:, :-1] = frames[..., :FRAME_SAMPLES]
    sound[:, 1:, :_RESPONSE_SAMPLES] += frames[..., FRAME_SAMPLES:]
    return sound.reshape(len(sound), -1)[:, : _RESPONSE_SAMPLES - FRAME_SAMPLES]


class Overhang:
    """Adds up stereo sounds that start in one block and go on into later ones."""

    def __init__(self) -> None:
        self._sum = np.zeros((2, 0), np.float32)

    def add(self, sound: Samples) -> None:
        """Add a sound that starts with the next block. The array may be kept and changed."""
        if sound.shape[1] > self._sum.shape[1]:
            self._sum, sound = sound, self._sum
        self._sum[:, : sound.shape[1]] += sound

    def take(self, samples: int) -> Samples:
        """The next block."""
        if samples > self._sum.shape[1]:
            self.add(np.zeros((2, samples), np.float32))
        block, self._sum = self._sum[:, :samples], self._sum[:, samples:]
        return block
