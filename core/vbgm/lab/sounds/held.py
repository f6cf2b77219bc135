"""Fits a bowed or blown note: its harmonics, how soon each speaks, its width and its hiss."""

import numpy as np

from vbgm.audio.instruments.tone import Audio
from vbgm.lab.sounds.spectra import decibels, noise_powers, partial_powers, spectrum
from vbgm.support.arrays import Floats

HARMONICS = 96
_STEADY_SECONDS = (0.4, 0.9, 1.4, 1.9, 2.4)
_ONSET_SECONDS = np.arange(0, 0.6, 0.005)


def fit_held(notes: Audio, nominal_hz: float) -> dict[str, Floats]:
    """One pitch's row of each table, from notes of shape (velocities, 2, samples), loudest last."""
    numbers = np.arange(1.0, HARMONICS + 1)
    levels, noises = [], []
    for note in notes:
        spectra = [spectrum(note, start, 1) for start in _STEADY_SECONDS]
        hertz, powers = spectra[0][0], np.mean([powers for _, powers in spectra], axis=0)
        fundamental_hz, cents = _centre_and_width(hertz, powers, nominal_hz)
        nearest = np.rint(hertz / fundamental_hz).astype(int)
        # A sine's power is half its squared amplitude.
        levels.append(2 * np.bincount(nearest, powers, HARMONICS + 1)[1 : HARMONICS + 1])
        noises.append(noise_powers(hertz[::8], 8 * powers[::8], fundamental_hz * numbers))
    onsets = partial_powers(notes[-1], fundamental_hz * numbers, _ONSET_SECONDS, 3 / nominal_hz)
    # A rise of 1 - exp(-t / T) has 40% of its power at T.
    risen = onsets > 0.4 * np.median(onsets[:, _ONSET_SECONDS > 0.25], axis=1, keepdims=True)
    strongest = np.max(levels, axis=1, keepdims=True)
    return {
        "levels_db": decibels(levels / strongest),
        "noise_db": decibels(noises / strongest),
        "rise_seconds": _ONSET_SECONDS[risen.argmax(axis=1)] + 1.5 / nominal_hz,
        "width_cents": np.array(cents),
    }


def _centre_and_width(hertz: Floats, powers: Floats, nominal_hz: float) -> tuple[float, float]:
    """The mean and the standard deviation of the pitch, from the second to the fifth harmonic."""
    nearest = np.rint(hertz / nominal_hz).clip(2, 5)
    cents = 1200 * np.log2(np.maximum(hertz, 1) / nearest / nominal_hz)
    weights = powers * (np.abs(cents) < 60)
    centre = np.average(cents, weights=weights)
    width = np.sqrt(np.average((cents - centre) ** 2, weights=weights))
    return float(nominal_hz * 2 ** (centre / 1200)), float(width)
