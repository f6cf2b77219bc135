"""A steady pulse in the picture's motion, as in dance."""

from collections.abc import Sequence

import numpy as np

from vbgm.cue.analysis import VisualBeat

WINDOW_SECONDS = 10.0
# Rates searched. A pulse faster than MAX_BPM is taken as eighth notes.
MIN_BPM, MAX_BPM = 72.0, 160.0
# Saliency peaks are never closer than about this, so mere jitter looks periodic at faster rates.
MAX_EIGHTHS_PER_MINUTE = 285.0
# Rayleigh's statistic that chance beats rarely reach at any of the rates tried, and the least
# share of the beats' weight that has to agree on a phase.
MIN_SIGNIFICANCE, MIN_COHERENCE = 5.5, 0.6


def find_pulse_bpm(beats: Sequence[VisualBeat]) -> float | None:
    """The tempo on whose beats the visual beats keep falling, if there is one."""
    if not beats:
        return None
    seconds = np.array([beat.seconds for beat in beats])
    weights = np.sqrt([beat.saliency for beat in beats]) + 1e-9
    rates = np.geomspace(MIN_BPM, MAX_EIGHTHS_PER_MINUTE, 750)
    # Windows are compared by power alone, so a dancer may drift or a cut may shift the phase.
    power, total, chance = np.zeros(len(rates)), 0.0, 0.0
    edges = np.flatnonzero(np.diff((seconds - seconds[0]) // WINDOW_SECONDS)) + 1
    for times, window in zip(np.split(seconds, edges), np.split(weights, edges), strict=True):
        power += np.abs(np.exp(2j * np.pi * np.outer(rates / 60, times)) @ window) ** 2
        total += window.sum() ** 2
        chance += (window**2).sum()
    best = power.max()
    if best < MIN_SIGNIFICANCE * chance or best < MIN_COHERENCE**2 * total:
        return None
    # Multiples of a pulse fit it as well, so take the top of the slowest good peak.
    first = int(np.argmax(power > 0.8 * best))
    bpm = float(rates[first + power[first : first + 25].argmax()])
    return bpm / 2 if bpm > MAX_BPM else bpm
