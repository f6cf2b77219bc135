"""A dancer's bounce. Limbs give peaks of saliency at any time, while the body keeps the beat."""

from collections.abc import Sequence

import numpy as np

from vbgm.cue.analysis import VisualBeat
from vbgm.support.arrays import Floats

# A bounce is fitted to stretches of about this long, and never to one under the least.
STRETCH_SECONDS, MIN_STRETCH_SECONDS = 6.0, 4.0
RATES_HZ = np.geomspace(72, 200, 200) / 60
# The share of the vertical movement's variance that one sine has to explain.
MIN_EXPLAINED = 0.45
# The sine's amplitude, as a share of the speed of all motion and in frame heights a second.
MIN_SHARE_OF_SPEED, MIN_AMPLITUDE = 0.25, 0.002


def with_bounces(
    beats: Sequence[VisualBeat], seconds: Floats, falls: Floats, speeds: Floats
) -> tuple[VisualBeat, ...]:
    """The beats, replaced by the landings wherever something bounces steadily.

    `falls` is the subject's downward speed at each of `seconds`, and `speeds` that of all motion.
    """
    if not len(seconds):
        return tuple(beats)
    count = max(round((seconds[-1] - seconds[0]) / STRETCH_SECONDS), 1)
    edges = np.searchsorted(seconds, np.linspace(seconds[0], seconds[-1], count + 1)[1:-1])
    for stretch in np.split(np.arange(len(seconds)), edges):
        times = seconds[stretch]
        if landings := _landings(times, falls[stretch], speeds[stretch]):
            beats = [beat for beat in beats if not times[0] <= beat.seconds <= times[-1]] + landings
    return tuple(sorted(beats, key=lambda beat: beat.seconds))


def _landings(seconds: Floats, falls: Floats, speeds: Floats) -> list[VisualBeat]:
    """The lowest points of the sine that fits best; none if it fits badly."""
    if len(seconds) < 2 or len(seconds) * np.median(np.diff(seconds)) < MIN_STRETCH_SECONDS:
        return []
    falls = falls - falls.mean()
    sines = 2 * np.exp(-2j * np.pi * np.outer(RATES_HZ, seconds)) @ falls / len(falls)
    best = np.abs(sines).argmax()
    amplitude, rate = float(np.abs(sines[best])), RATES_HZ[best]
    least = max(MIN_AMPLITUDE, MIN_SHARE_OF_SPEED * speeds.mean())
    if amplitude < least or amplitude**2 / 2 < MIN_EXPLAINED * falls.var():
        return []
    # A fall ends a quarter of a cycle after it is fastest.
    phase = 0.25 - np.angle(sines[best]) / (2 * np.pi)
    cycles = np.arange(np.ceil(seconds[0] * rate - phase), seconds[-1] * rate - phase)
    times = ((cycles + phase) / rate).round(4).tolist()
    return [VisualBeat(time, round(2 * amplitude, 4)) for time in times]
