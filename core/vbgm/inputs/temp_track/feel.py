"""How the beat divides: evenly, with a swing, or in three."""

import numpy as np

from vbgm.inputs.temp_track.frames import ONSET_RATE
from vbgm.support.arrays import Floats

# The thresholds here were set on the songs to which the weights are fitted.
PLACES = 96
# The tempo is trusted to hold for this many beats, and then the beat is found again.
STEADY_BEATS = 6
# In 6/8, a beat's weaker later third is this strong beside the other. A shuffle skips it.
MIN_THIRDS_RATIO = 0.5
# A division is played if it stands this high beside the beat. Less swing than this is unevenness.
MIN_DIVISION, MIN_SWING = 0.12, 0.35


def beat_shape(rows: Floats, felt_bpm: float) -> Floats:
    """The mean strength of onsets at each of `PLACES` through a beat, from 0 to 1."""
    beat_frames = 60 * ONSET_RATE / felt_bpm
    places = np.arange(int(rows.shape[1] / beat_frames) * PLACES) * beat_frames / PLACES
    scaled = rows / (rows.std(axis=1, keepdims=True) + 1e-9)
    beats = np.array([np.interp(places, np.arange(len(row)), row) for row in scaled])
    beats = beats.reshape(len(rows), -1, PLACES)
    shape = np.zeros(PLACES)
    for first in range(0, beats.shape[1], STEADY_BEATS // 2):
        low, middle, high, _ = beats[:, first : first + STEADY_BEATS].sum(axis=1)
        # The bass marks the beat more surely than cymbals do.
        shape += np.roll(low / 2 + middle + high, -np.argmax(low + middle + high / 2))
    return np.asarray((shape - shape.min()) / (np.ptp(shape) + 1e-9))


def is_compound(shape: Floats) -> bool:
    """Whether both later thirds of the beat are played."""
    thirds = [shape[place - 3 : place + 4].max() for place in (PLACES // 3, 2 * PLACES // 3)]
    return bool(min(thirds) > max(MIN_THIRDS_RATIO * max(thirds), MIN_DIVISION))


def swing_of(shape: Floats) -> tuple[float, int]:
    """The swing, and the ticks in the unit that swings: eighths if they do, or else sixteenths."""
    for ticks, pair in ((2, shape), (1, shape.reshape(2, -1).mean(axis=0))):
        places = np.arange(len(pair)) / len(pair)
        peaks = (pair >= np.roll(pair, 1)) & (pair > np.roll(pair, -1))
        heights = (pair - pair.min()) * peaks * (np.abs(places - 0.5) < 0.21)
        # Where the off-beat was taken for the beat, the pair is seen short note first.
        swing = min(6 * abs(places[heights.argmax()] - 0.5), 1)
        if heights.max() > MIN_DIVISION and swing >= MIN_SWING:
            return round(float(swing), 2), ticks
    return 0.0, 1
