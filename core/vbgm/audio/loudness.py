"""Loudness (ITU-R BS.1770) and peak limiting, worked out from a few numbers for each moment."""

from functools import cache

import numpy as np

from vbgm.arrays import Floats
from vbgm.media.sound import Samples

SAMPLE_RATE = 48_000
# Power is measured for each tenth of a second; peaks and gains for each *step* of 5 ms.
POWER_SAMPLES, STEP_SAMPLES = 4800, 240
STEPS_PER_POWER = POWER_SAMPLES // STEP_SAMPLES
# Under -1 dBFS, with room for the peaks between samples.
CEILING = 10 ** (-1.6 / 20)
# The limiter takes this many steps to close, and as many to open.
LIMITER_STEPS = 6

# The standard's two K-weighting filters at 48 kHz, as (numerator, denominator).
_K_WEIGHTING = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1, -1.69065929318241, 0.73248077421585),
    ),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)


@cache
def _k_weights() -> Floats:
    delay = np.exp(2j * np.pi * np.fft.rfftfreq(POWER_SAMPLES))
    weights = np.ones(len(delay))
    for numerator, denominator in _K_WEIGHTING:
        weights *= np.abs(np.polyval(numerator, delay) / np.polyval(denominator, delay)) ** 2
    return weights * 2 / POWER_SAMPLES**2


def _split(block: Samples, size: int) -> Samples:
    padding = [(0, 0)] * (block.ndim - 1) + [(0, -block.shape[-1] % size)]
    return np.pad(block, padding).reshape(*block.shape[:-1], -1, size)


def weighted_powers(block: Samples) -> Floats:
    """The K-weighted power of each tenth of a second, summed over the channels."""
    spectra = np.fft.rfft(_split(block, POWER_SAMPLES))
    powers: Floats = (spectra.real**2 + spectra.imag**2).sum(axis=0) @ _k_weights()
    return powers


def step_peaks(block: Samples) -> Floats:
    """The peak of each step, over all other axes."""
    peaks = np.abs(_split(block, STEP_SAMPLES)).max(axis=-1)
    return np.asarray(peaks.reshape(-1, peaks.shape[-1]).max(axis=0), np.float64)


def integrated_lufs(powers: Floats) -> float:
    """Gated loudness from `weighted_powers`; -70 for silence."""
    width = min(4, len(powers))
    windows = np.convolve(powers, np.ones(width) / width, "valid")
    windows = windows[windows > 10 ** (-69.309 / 10)]
    if not len(windows):
        return -70.0
    return float(10 * np.log10(windows[windows > windows.mean() / 10].mean()) - 0.691)


def limiter_gains(peaks: Floats, ceiling: float = CEILING) -> Floats:
    """A smooth gain for each step, at most 1, that keeps every peak under the ceiling."""
    needed = np.pad(np.minimum(ceiling / (peaks + 1e-9), 1), 2 * LIMITER_STEPS + 1, mode="edge")
    held = np.lib.stride_tricks.sliding_window_view(needed, 2 * LIMITER_STEPS + 3).min(axis=1)
    window = np.hanning(2 * LIMITER_STEPS + 1)
    return np.asarray(np.convolve(held, window / window.sum(), "valid"), np.float64)


def sample_gains(step_gains: Floats, start: int, count: int) -> Samples:
    """The gain of `count` samples from sample `start`, interpolated between steps."""
    first = max(start // STEP_SAMPLES - 1, 0)
    near = step_gains[first : (start + count) // STEP_SAMPLES + 2]
    centres = (first + 0.5 + np.arange(len(near))) * STEP_SAMPLES
    return np.interp(np.arange(start, start + count), centres, near).astype(np.float32)
