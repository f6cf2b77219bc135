"""The bus compressor and the limiter, as gains worked out from a few numbers for each step.

They see the whole piece at once, so they look ahead, and a loop's end leads into its start.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vbgm.audio.loudness import STEPS_PER_SECOND
from vbgm.styles.style import Compressor
from vbgm.support.arrays import Floats

# The detector averages over a cycle of the lowest bass, and the knee is soft, as on a bus.
DETECTOR_SECONDS, KNEE_DB = 0.03, 10.0
# The limiter holds for this many steps of 5 ms either side of a peak, which spans a cycle of the
# bass. It opens quickly, so that it takes the tip off a drum and leaves the body of a hit.
LIMITER_STEPS, LIMITER_RELEASE_DB_PER_SECOND = 1, 200.0
# Neither remembers more than this.
_MEMORY_STEPS = 5 * STEPS_PER_SECOND


def compressor_db(powers: Floats, compressor: Compressor, *, loop: bool) -> Floats:
    """The gain for each step, from its mean square."""
    width = round(DETECTOR_SECONDS * STEPS_PER_SECOND)
    heard = _trailing(_with_margins(powers, loop=loop), np.ones(width))
    over_db = 10 * np.log10(heard + 1e-12) - compressor.threshold_db
    knee_db = (over_db + KNEE_DB / 2).clip(0, KNEE_DB)
    over_db = knee_db**2 / (2 * KNEE_DB) + (over_db - KNEE_DB / 2).clip(0)
    # A release time is taken to be that of 6 dB.
    held_db = _released(over_db * (1 - 1 / compressor.ratio), 6 / compressor.release_seconds)
    attack_steps = compressor.attack_seconds * STEPS_PER_SECOND
    attack = np.exp(-np.arange(round(5 * attack_steps) + 1) / attack_steps)
    return -_trailing(held_db, attack)[_MEMORY_STEPS:-_MEMORY_STEPS]


def limiter_db(over_db: Floats, *, loop: bool) -> Floats:
    """A smooth gain for each step, which takes away all that its peak is over the ceiling."""
    needed_db = _released(_with_margins(over_db.clip(0), loop=loop), LIMITER_RELEASE_DB_PER_SECOND)
    # A gain is reached at its step's start, so the next step's gain bears on a peak too.
    reach = LIMITER_STEPS + 1
    held_db = sliding_window_view(np.pad(needed_db, reach), 2 * reach + 1).max(axis=1)
    window = np.hanning(2 * reach + 1)
    return -np.convolve(held_db, window / window.sum(), "same")[_MEMORY_STEPS:-_MEMORY_STEPS]


def _with_margins(values: Floats, *, loop: bool) -> Floats:
    return np.pad(values, _MEMORY_STEPS, "wrap") if loop else np.pad(values, _MEMORY_STEPS)


def _trailing(values: Floats, weights: Floats) -> Floats:
    """A weighted mean of each value and those before it."""
    return np.asarray(np.convolve(values, weights / weights.sum())[: len(values)], np.float64)


def _released(reduction_db: Floats, db_per_second: float) -> Floats:
    """A reduction that grows at once, and shrinks no faster than a rate."""
    slope = np.arange(len(reduction_db)) * (db_per_second / STEPS_PER_SECOND)
    return np.asarray(np.maximum.accumulate(reduction_db + slope) - slope)
