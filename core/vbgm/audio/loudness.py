"""Meters for loudness (ITU-R BS.1770) and peaks, and the steps in which gains are set."""

from functools import cache

import numpy as np

from vbgm.media.sound import Samples
from vbgm.support.arrays import Floats

SAMPLE_RATE = 48_000
# Power is measured for each tenth of a second; peaks and gains for each *step* of 5 ms.
POWER_SAMPLES, STEP_SAMPLES = 4800, 240
STEPS_PER_POWER = POWER_SAMPLES // STEP_SAMPLES
STEPS_PER_SECOND = SAMPLE_RATE // STEP_SAMPLES
SILENT_LUFS = -70.0
# True peaks are looked for at this many times the sample rate, from this many samples each side.
OVERSAMPLING, PEAK_MARGIN_SAMPLES = 4, 8
# They are interpolated for this many samples at once, by one small matrix.
_TILE_SAMPLES = 16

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
    return weights * 2 / POWER_SAMPLES


def _split(block: Samples, size: int) -> Samples:
    if short := -block.shape[-1] % size:
        block = np.pad(block, [(0, 0)] * (block.ndim - 1) + [(0, short)])
    return block.reshape(*block.shape[:-1], -1, size)


def weighted_powers(block: Samples) -> Floats:
    """The K-weighted power of each tenth of a second, summed over the channels."""
    spectra = np.fft.rfft(_split(block, POWER_SAMPLES), norm="ortho")
    powers: Floats = (spectra.real**2 + spectra.imag**2).sum(axis=0) @ _k_weights()
    return powers


def step_peaks(block: Samples) -> Floats:
    """The peak of each step, over all other axes."""
    peaks = np.abs(_split(block, STEP_SAMPLES)).max(axis=-1)
    return np.asarray(peaks.reshape(-1, peaks.shape[-1]).max(axis=0), np.float64)


def step_powers(block: Samples) -> Floats:
    """The mean square of each step, over the channels."""
    steps = _split(block, STEP_SAMPLES)
    return np.asarray(np.einsum("cst,cst->s", steps, steps), np.float64) / steps[:, 0].size


@cache
def _interpolator() -> Samples:
    """A windowed sinc, from a tile and its margins to the tile at `OVERSAMPLING` times the rate."""
    known = np.arange(-PEAK_MARGIN_SAMPLES, _TILE_SAMPLES + PEAK_MARGIN_SAMPLES)
    apart = np.arange(0, _TILE_SAMPLES, 1 / OVERSAMPLING) - known[:, None]
    window = np.cos(np.pi / 2 * (apart / (PEAK_MARGIN_SAMPLES + 1)).clip(-1, 1)) ** 2
    return np.asarray(np.sinc(apart) * window, np.float32)


def true_peaks(block: Samples) -> Floats:
    """The true peak of each step of a block that has `PEAK_MARGIN_SAMPLES` more at both ends."""
    short = (2 * PEAK_MARGIN_SAMPLES - block.shape[1]) % STEP_SAMPLES
    padded = np.pad(block, ((0, 0), (0, short)))
    tiles = np.lib.stride_tricks.sliding_window_view(padded, len(_interpolator()), axis=1)
    peaks = []
    for channel in tiles[:, ::_TILE_SAMPLES]:
        fine = (channel.copy() @ _interpolator()).reshape(-1, STEP_SAMPLES * OVERSAMPLING)
        peaks += [fine.max(axis=1), -fine.min(axis=1)]
    return np.asarray(np.max(peaks, axis=0), np.float64)


def between_steps(gains: Floats) -> Samples:
    """A gain for each sample, from those at the start of each step and at the end of the last."""
    corners = gains.astype(np.float32)[:, None]
    ramp = np.arange(STEP_SAMPLES, dtype=np.float32) / STEP_SAMPLES
    return np.asarray(corners[:-1] + np.diff(corners, axis=0) * ramp, np.float32).ravel()


def integrated_lufs(powers: Floats) -> float:
    """Gated loudness from `weighted_powers`."""
    width = min(4, len(powers))
    windows = np.convolve(powers, np.ones(width) / width, "valid")
    windows = windows[windows > 10 ** (-69.309 / 10)]
    if not len(windows):
        return SILENT_LUFS
    return float(10 * np.log10(windows[windows > windows.mean() / 10].mean()) - 0.691)
