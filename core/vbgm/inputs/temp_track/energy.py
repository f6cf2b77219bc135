"""Where a track rises and falls."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vbgm.inputs.temp_track.frames import PITCH_RATE, Frames
from vbgm.support.arrays import Floats

# Energy moves by a half for this change of level, about that from a full band to a quiet verse.
HALF_SCALE_DB = 12.0
# It also moves by this much when onsets double, since mastering flattens a track's level.
PER_DOUBLING_OF_ONSETS = 0.15
# A second this far under the loudest is a silence, which does not count towards the median.
SILENCE_DB = 50.0


def energy_curve(frames: Frames) -> tuple[float, ...]:
    """From 0 to 1 for each second, and 0.5 at the median of those that sound."""
    starts = np.arange(max(round(frames.seconds), 1)) * PITCH_RATE

    def by_second(values: Floats) -> Floats:
        means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        # A bar lasts about two seconds, and its downbeat must not pass for a rise.
        return np.convolve(np.pad(means, 1, "edge"), [0.25, 0.5, 0.25], "valid")

    levels_db = 10 * np.log10(by_second(frames.powers) + 1e-14)
    onsets = by_second(frames.onsets.reshape(len(frames.powers), -1).sum(axis=1))
    raw = levels_db / HALF_SCALE_DB / 2 + PER_DOUBLING_OF_ONSETS * np.log2(onsets + 1)
    # A median passes over one loud beat or one rest, and leaves an entry where it is.
    steady = np.median(sliding_window_view(np.pad(raw, 2, "reflect"), 5), axis=1)
    middle = np.median(steady[levels_db > levels_db.max() - SILENCE_DB])
    return tuple(np.clip(0.5 + steady - middle, 0, 1).astype(float).round(2).tolist())
