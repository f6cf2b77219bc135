"""A producer's effects: two that swell into a change, and a boom to land on it."""

from functools import cache

import numpy as np

from vbgm.audio.kits.drum import Drum, Mode, Noise, band, burst
from vbgm.audio.kits.measured import measured_drums
from vbgm.audio.kits.player import REFERENCE_VELOCITY, VELOCITY_POWER
from vbgm.audio.kits.strokes import MAX_SECONDS, Signal, fade, render_rows
from vbgm.audio.loudness import SAMPLE_RATE

CYMBAL, RISER, IMPACT = "cymbal-swell", "riser", "impact"
# Each one's RMS level at its peak, on a kit's scale: a kick is at -18, and a crash at -32.
EFFECTS_DB = {CYMBAL: -27.0, RISER: -28.0, IMPACT: -20.0}
# A swell is let go over this long, so that it stops without a click.
_LETTING_GO = fade(round(0.02 * SAMPLE_RATE))


class EffectPlayer:
    """Plays one of `EFFECTS_DB`, as a kit's player does a drum."""

    def __init__(self, name: str) -> None:
        self._name = name

    def play(self, pitch: int, velocity: int, held_seconds: float, variant: int) -> Signal:
        """In stereo. A swell peaks after `held_seconds`, which is at most a drum's longest ring."""
        gain = 10 ** (EFFECTS_DB[self._name] / 20)
        gain *= (velocity / REFERENCE_VELOCITY) ** VELOCITY_POWER
        struck = np.float32(gain) * _struck(self._name)
        if self._name == IMPACT:
            return struck
        samples = max(round(held_seconds * SAMPLE_RATE), len(_LETTING_GO))
        swell = np.zeros((2, samples), np.float32)
        swell[:, -struck.shape[1] :] = struck[:, :samples][:, ::-1]
        swell[:, : samples // 3] *= fade(samples // 3)[::-1]
        swell[:, -len(_LETTING_GO) :] *= _LETTING_GO
        return swell


@cache
def _struck(name: str) -> Signal:
    """A swell is one of these played backwards."""
    drums = {CYMBAL: measured_drums()["crash"], RISER: _falling_noise(), IMPACT: _boom()}
    modes, left, right = render_rows(drums[name], seed=0)[:3]
    return np.asarray(np.stack([modes + left, modes + right]) / 2**0.5, np.float32)


def _falling_noise() -> Drum:
    """Bands of noise, each lower, later and softer than the last."""
    noises = []
    for step in range(6):
        hz, at, peak_db = 6500 / 1.7**step, 0.001 + 0.42 * step, -3.5 * step
        envelope = [(0, peak_db - 5 * step), (at, peak_db), (at + 1, peak_db - 18)]
        noises.append(Noise(band(hz, 1.4 * hz), [*envelope, (MAX_SECONDS, -60)]))
    return Drum(noises=noises)


def _boom() -> Drum:
    rumble = Noise(band(70, 300, 12), burst(-15, 0.35))
    air = Noise(band(500, 4000, 9), burst(-25, 0.25))
    return Drum([Mode(43, 0, 0.45)], [rumble, air], glide=(2.2, 0.05), drive=1.5)
