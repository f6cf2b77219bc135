"""Measurements that struck and held notes share."""

import numpy as np

from vbgm.audio.instruments.modes import turns
from vbgm.audio.instruments.noise import band_shapes
from vbgm.audio.instruments.tone import SAMPLE_RATE, Audio
from vbgm.support.arrays import Floats

# Levels are stored against a note's strongest partial, and no lower than this.
FLOOR_DB = -100.0


def decibels(powers: Floats) -> Floats:
    """Powers as levels, no lower than `FLOOR_DB`."""
    return np.asarray(10 * np.log10(np.maximum(powers, 10 ** (FLOOR_DB / 10))))


def spectrum(note: Audio, start_seconds: float, seconds: float) -> tuple[Floats, Floats]:
    """The frequencies and powers of a stretch, finely spaced. The powers sum to its mean square."""
    piece = note[:, round(start_seconds * SAMPLE_RATE) :][:, : round(seconds * SAMPLE_RATE)]
    window = np.blackman(piece.shape[1])
    size = 2 << len(window).bit_length()
    powers = (np.abs(np.fft.rfft(piece * window, size)) ** 2).sum(axis=0)
    return np.linspace(0, SAMPLE_RATE / 2, len(powers)), 2 * powers / size / (window @ window)


def partial_powers(note: Audio, hertz: Floats, seconds: Floats, window_seconds: float) -> Floats:
    """Squared amplitudes, of shape (frequencies, times), in windows that start at those times."""
    samples = np.arange(round(window_seconds * SAMPLE_RATE))
    window = np.hanning(len(samples))
    probes = turns(hertz, 0 * hertz, samples / SAMPLE_RATE) * window[:, None].astype(np.float32)
    frames = note[:, (seconds * SAMPLE_RATE).astype(int)[:, None] + samples]
    amplitudes = np.abs((frames @ probes.view(np.float32)).view(np.complex64)) * 2 / window.sum()
    # A short sample ends in digital silence, which has no level.
    return np.asarray((amplitudes**2).sum(axis=0).T + 1e-18)


def noise_powers(hertz: Floats, powers: Floats, partials_hz: Floats) -> Floats:
    """The power in each band of `noise`, judged from what lies between the partials."""
    nearest = partials_hz[np.searchsorted((partials_hz[1:] + partials_hz[:-1]) / 2, hertz)]
    between = np.abs(hertz - nearest) > 0.35 * partials_hz[0]
    bands = []
    for shape in band_shapes(hertz):
        clear = powers[between & (shape > 0.6)]
        bands.append(np.median(clear) * (shape @ shape) if len(clear) else 0)
    return np.array(bands)
