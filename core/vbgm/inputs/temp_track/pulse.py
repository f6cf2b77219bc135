"""Evidence for each tempo and grouping of beats, from how a stretch of sound repeats itself."""

import numpy as np

from vbgm.inputs.temp_track.frames import ONSET_RATE, ONSETS_PER_PITCH, Frames
from vbgm.support.arrays import Floats

# Tempos of the beat that is felt, half a per cent apart.
FELT_BPM = np.geomspace(40, 220, 342)
# Beats in twos or fours; in threes; or each divided in three, which is 6/8 or a shuffle.
GROUPINGS = ("duple", "triple", "ternary")
# The distances, in beats, at which the sound is compared with itself.
LAG_BEATS = np.array([1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 4 / 3, 3 / 2, 2, 3, 4, 6, 8])
MAX_LAG_SECONDS = 12


def accents(frames: Frames, classes: Floats) -> Floats:
    """Onsets in each zone and changes of harmony, less their local means. Shape (4, frames)."""
    notes = np.pad(classes.sum(axis=1), [(3, 3), (0, 0)], "edge")
    spans = notes[:-2] + notes[1:-1] + notes[2:]
    spans /= np.linalg.norm(spans, axis=1, keepdims=True) + 1e-9
    changes = np.linalg.norm(spans[3:] - spans[:-3], axis=1)
    places = np.arange(len(frames.onsets)) / ONSETS_PER_PITCH
    rows = np.vstack([frames.onsets.T, np.interp(places, np.arange(len(changes)), changes)])
    window = np.hanning(ONSET_RATE + 1)
    padded = np.pad(rows, [(0, 0), (ONSET_RATE // 2,) * 2], "reflect")
    means = [np.convolve(row, window / window.sum(), "valid") for row in padded]
    return np.asarray(rows - means)


def repetition(rows: Floats) -> Floats:
    """Each row's correlation with itself, at each lag up to `MAX_LAG_SECONDS`."""
    count, lags = rows.shape[1], MAX_LAG_SECONDS * ONSET_RATE
    # A few loud crashes would otherwise outweigh every other beat.
    limits = 3 * rows.std(axis=1, keepdims=True)
    powers = np.abs(np.fft.rfft(np.clip(rows, -limits, limits), 2 ** (count + lags).bit_length()))
    sums = np.fft.irfft(powers**2)[:, :lags]
    # Less of a short sound overlaps itself at a long lag, which is no sign of its metre.
    overlaps = np.maximum(1 - np.arange(lags) / count, 0.4)
    return np.asarray(sums / overlaps / (sums[:, :1] + 1e-12))


def tempo_evidence(correlations: Floats) -> Floats:
    """What `repetition` says for each of `FELT_BPM`. Shape (tempos, features)."""
    lags = np.outer(60 * ONSET_RATE / FELT_BPM, LAG_BEATS)
    # Loose playing repeats weakly at every lag, and should count as much as a drum machine.
    scales = correlations[:, 15:400].std(axis=1, keepdims=True) + 0.03
    found = [np.interp(lags, np.arange(len(row)), row) for row in correlations / scales]
    octaves = np.log2(FELT_BPM / 100)[:, None]
    return np.hstack([*found, 4 * octaves ** np.arange(3)])


def refined(correlations: Floats, felt_bpm: float) -> tuple[float, float]:
    """The tempo near this one at which whole numbers of beats repeat best, and how well they do.

    That clarity is the onsets' mean correlation over those lags, which is near 0 without a pulse.
    """
    tempos = felt_bpm * np.linspace(0.98, 1.02, 161)
    lags = np.outer(60 * ONSET_RATE / tempos, np.arange(1, 7))
    onsets = correlations[:3].mean(axis=0)
    fits = np.interp(lags, np.arange(len(onsets)), onsets).mean(axis=1)
    return float(tempos[fits.argmax()]), float(fits.max())
