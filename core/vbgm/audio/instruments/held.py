"""Strings and winds, from the harmonics that were fitted to real notes."""

from dataclasses import dataclass

import numpy as np

from vbgm.arrays import Floats
from vbgm.audio.instruments.noise import BAND_HZ, Hiss, Knock
from vbgm.audio.instruments.tables import measured
from vbgm.audio.instruments.tone import Stroke, high_pass, low_pass
from vbgm.audio.instruments.waves import Layer, Oscillator, Waves, above_bass, sway

# Where the players sit, and their tuning in units of the measured width. Neighbours in the one
# are far apart in the other, so that each side of the room is in tune.
_DESKS = ((-0.9, 0.9), (-0.6, -1.1), (-0.25, 0.3), (0.25, -0.35), (0.6, 1.1), (0.9, -0.85))


def string_section(stroke: Stroke) -> Waves:
    """A leader, who holds the bass steady, and six players around them.

    Each has a body of their own, whose resonances raise some harmonics and lower others. Vibrato
    moves the leader's harmonics over those resonances, so they flutter, each in its own way.
    """
    row, chance = measured("strings", stroke), stroke.chance
    levels, softening = _levels(row, stroke, (1100, 11_000))
    width_cents = float(row["width_cents"].clip(7, 11))
    vibrato = sway(chance, (5.6, 0.7 * width_cents), (0.6, 1.5))
    lead = levels * (0.3 + 0.7 * low_pass(stroke.harmonics()[: len(levels)], 1.5, 1))
    flutter = Layer(
        lead * chance.normal(0, 0.2, len(lead)), 0.01, 0.01, shimmer=sway(chance, (5.6, 100))
    )
    players = [Oscillator([Layer(lead), flutter], vibrato=vibrato)]
    for pan, tuning in _DESKS:
        body = above_bass(stroke, 0.38 * levels * chance.lognormal(0, 0.35, len(levels)))
        bowing = sway(chance, (0.4, 0.15), (1.3, 0.08), (9, 0.04))
        rate_hz = chance.uniform(5, 6.3)
        wander = sway(chance, (rate_hz, width_cents), (0.35, 3), (1.1, 2.5), (13, 2), (23, 1.5))
        players.append(
            Oscillator([Layer(body, shimmer=bowing)], 0.6 * tuning * width_cents, pan, wander)
        )
    hiss = Hiss(0.5 * 10 ** (row["noise_db"] / 20) * softening, int(chance.integers(1 << 31)))
    return Waves(stroke.hertz, players, hiss)


@dataclass(frozen=True)
class Wind:
    """One wind player. Groups of harmonics speak in their own time, and waver on their own."""

    table: str
    corners_hz: tuple[float, float]
    """A low-pass at the lowest velocity, and at the highest."""
    vibrato_cents: float
    tremolo: float
    """How much the breath's vibrato moves the upper harmonics, as a share of their level."""
    chiff_db: float
    """The tongue's burst of air, against the steady breath."""

    def __call__(self, stroke: Stroke) -> Waves:
        """Its tone."""
        row, chance = measured(self.table, stroke), stroke.chance
        levels, softening = _levels(row, stroke, self.corners_hz)
        levels = levels * chance.lognormal(0, 0.08, len(levels))
        groups = np.digitize(np.arange(1, len(levels) + 1), (2, 3, 4, 7))
        vibrato = sway(chance, (5.1, self.vibrato_cents), (0.8, 1.5), (2.3, 1), (17, 0.8))
        layers = []
        for group in np.unique(groups):
            inside = groups == group
            rise_seconds = np.median(row["rise_seconds"][: len(levels)][inside]).clip(0.02, 0.09)
            depth = (1 + group) / 3
            shimmer = sway(
                chance,
                (5.1, self.tremolo * depth),
                (0.5, 0.05),
                (1.7, 0.04 * depth),
                (21, 0.02 * depth),
            )
            shimmer.hertz[0], shimmer.phases[0] = vibrato.hertz[0], vibrato.phases[0]
            layers.append(
                Layer(levels * inside, 0.35 / (1 + group), 1, float(rise_seconds), shimmer)
            )
        breath = 10 ** (row["noise_db"] / 20) * softening
        seed = int(chance.integers(1 << 31))
        chiff = Knock(breath * 10 ** (self.chiff_db / 20), np.full(len(BAND_HZ), 25.0), seed)
        player = Oscillator(layers, chance.normal(0, 1), 0, vibrato, 0.3)
        return Waves(stroke.hertz, [player], Hiss(breath, seed + 1), chiff)


def _levels(
    row: dict[str, Floats], stroke: Stroke, corners_hz: tuple[float, float]
) -> tuple[Floats, Floats]:
    """The harmonics' amplitudes at the stroke's velocity, and what that does to bands of noise."""
    corner_hz = corners_hz[0] * (corners_hz[1] / corners_hz[0]) ** stroke.force
    hertz = stroke.harmonics()[: len(row["levels_db"])] * stroke.hertz
    levels = 10 ** (row["levels_db"][: len(hertz)] / 20) * low_pass(hertz, corner_hz, 1)
    # Noise under the fundamental was the recording room's.
    return levels, low_pass(BAND_HZ, corner_hz, 1) * high_pass(BAND_HZ, stroke.hertz)
