"""A guitar through an overdriven amplifier.

Clipping a periodic wave gives a periodic wave. So one cycle of the string is clipped at each of a
few ages, and the tone fades from one such cycle to the next. Nothing aliases, as only the harmonics
that the loudspeaker passes are kept.
"""

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.instruments.noise import BAND_HZ, Knock
from vbgm.audio.instruments.tables import measured
from vbgm.audio.instruments.tone import Stroke, high_pass, low_pass
from vbgm.audio.instruments.waves import HarmonicGroup, Oscillator, Waves, sway

_CYCLE_SAMPLES = 2048
# The string's ages at which it is clipped, and how quickly each cycle gives way to the next.
_AGES_SECONDS, _SETTLE_SECONDS = (0.0, 0.3, 1.5), (0.08, 0.7, 3.5)
# The amplifier's gain at full velocity: a crunch in which a chord's notes can still be told apart.
_DRIVE = 6.0
# The guitar's tone control, and the top of a twelve-inch loudspeaker.
_PICKUP_HZ, _CABINET_HZ = 1200.0, 4200.0
# The two takes are at most this sharp and flat.
_TAKES_CENTS = 6.0


def driven_guitar(stroke: Stroke) -> Waves:
    """Two takes of a note, one to each side, as rock guitars are recorded."""
    chance, players = stroke.chance, []
    for side in (-1, 1):
        fresh, ringing, old = _clipped_cycles(stroke)
        layers = [
            HarmonicGroup(harmonics, 1, 0, seconds)
            for harmonics, seconds in zip(
                (fresh - ringing, ringing - old, old), _SETTLE_SECONDS, strict=True
            )
        ]
        vibrato = sway(chance, (5.3, 4), (0.9, 1.5))
        players.append(
            Oscillator(
                layers, side * chance.uniform(0.5, 1) * _TAKES_CENTS, side * 0.8, vibrato, 0.6
            )
        )
    scrape = 0.06 * stroke.force * low_pass(BAND_HZ, 2500, 3) * high_pass(BAND_HZ, 500, 1)
    pick = Knock(scrape, np.full(len(BAND_HZ), 70.0), int(chance.integers(1 << 31)))
    return Waves(stroke.hertz, players, knock=pick, seconds=6 * _SETTLE_SECONDS[-1])


def _clipped_cycles(stroke: Stroke) -> NDArray[np.complex128]:
    """The harmonics that leave the loudspeaker at each of `_AGES_SECONDS`."""
    row, chance = measured("steel-guitar", stroke), stroke.chance
    hertz = stroke.harmonics(8000)[: len(row["ratios"])] * stroke.hertz
    count, ages = len(hertz), np.array(_AGES_SECONDS)[:, None]
    string = 10 ** (row["levels_db"][:count] / 20) * low_pass(hertz, _PICKUP_HZ)
    string *= chance.lognormal(0, 0.2, count) / np.linalg.norm(string)
    # A stiff string's partials drift out of phase as it rings.
    phases = chance.normal(0, 0.5, count) + ages * chance.normal(0, 0.6, count)
    spectra = np.pad(string * np.exp(1j * phases - ages * (0.9 + hertz / 600)), ((0, 0), (1, 0)))
    cycles = np.fft.irfft(-0.5j * spectra, _CYCLE_SAMPLES, norm="forward")
    # The offset clips one side before the other, as a valve does, which adds even harmonics.
    clipped = np.tanh(_DRIVE * stroke.force**2 * cycles + 0.2)
    harmonics = 2j * np.fft.rfft(clipped, norm="forward")[:, 1 : count + 1]
    cabinet = high_pass(hertz, 100) * low_pass(hertz, _CABINET_HZ, 4)
    cabinet *= stroke.tilt(hertz / stroke.hertz, 0.5)
    presence, scoop = (np.exp(-(np.log2(hertz / centre_hz) ** 2)) for centre_hz in (2500, 550))
    return np.asarray(harmonics * cabinet * (1 + presence - 0.4 * scoop) * np.exp(-ages * 0.5))
