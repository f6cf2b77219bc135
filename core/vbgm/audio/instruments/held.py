"""Strings, voices and winds, from the harmonics that were fitted to real notes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.audio.instruments.noise import BAND_HZ, Hiss, Knock
from vbgm.audio.instruments.tables import measured
from vbgm.audio.instruments.tone import Stroke, high_pass, low_pass
from vbgm.audio.instruments.waves import HarmonicGroup, Oscillator, Sway, Waves, above_bass, sway
from vbgm.support.arrays import Floats

# Where the players sit, and their tuning in units of the measured width. Neighbours in the one
# are far apart in the other, so that each side of the room is in tune.
_DESKS = ((-0.9, 0.9), (-0.6, -1.1), (-0.25, 0.3), (0.25, -0.35), (0.6, 1.1), (0.9, -0.85))
# The measured width is of players in a hall. The mixer adds a room, so ours play closer together.
_TIGHTNESS = 0.7
# Under this the leader plays almost alone, or slow beats would make notes drop out.
_STEADY_HZ = 450.0
# The real notes change little with velocity. This takes 2 dB an octave more off a soft one.
_TILT = 0.8
# A bouncing bow leaves the string, which then falls by a factor of e in this long.
_BOUNCE_SECONDS = 0.13


def string_section(stroke: Stroke) -> Waves:
    """A leader, who holds the bass steady, and six players around them."""
    return _section("strings", stroke, _DESKS)


def choir(stroke: Stroke) -> Waves:
    """Five singers on an open vowel."""
    return _section("choir", stroke, _DESKS[:2] + _DESKS[-2:])


def short_strings(stroke: Stroke) -> Waves:
    """The section with bouncing bows: a scrape, and a note that dies at once."""
    held = _section("strings", stroke, _DESKS[:2] + _DESKS[-2:])
    players = [
        replace(player, layers=[HarmonicGroup(harmonics, 1, 0, _BOUNCE_SECONDS)])
        for player in held.oscillators
        for harmonics in [np.sum([layer.harmonics for layer in player.layers], axis=0)]
    ]
    assert held.hiss
    scrape = Knock(3 * held.hiss.levels, np.full(len(BAND_HZ), 30.0), held.hiss.seed)
    return Waves(stroke.hertz, players, knock=scrape, seconds=7 * _BOUNCE_SECONDS)


def _section(table: str, stroke: Stroke, desks: Sequence[tuple[float, float]]) -> Waves:
    """A leader and others in unison.

    Each has a body of their own, whose resonances raise some harmonics and lower others. Vibrato
    moves the leader's harmonics over those resonances, so they flutter, each in its own way.
    """
    row, chance = measured(table, stroke), stroke.chance
    levels, softening = _levels(row, stroke, (1200, 15_000))
    hertz = np.arange(1.0, len(levels) + 1) * stroke.hertz
    width_cents = _TIGHTNESS * float(row["width_cents"].clip(7, 11))
    vibrato = sway(chance, (5.6, 0.8 * width_cents), (0.6, 1.5))
    lead = levels * (0.5 + 0.5 * low_pass(hertz, _STEADY_HZ, 1))
    swing = Sway(vibrato.hertz[:1], np.ones(1), vibrato.phases[:1])
    flutter = HarmonicGroup(lead * chance.normal(0, 0.25, len(lead)), shimmer=swing)
    players = [Oscillator([HarmonicGroup(lead - flutter.harmonics), flutter], vibrato=vibrato)]
    for pan, tuning in desks:
        body = chance.lognormal(0, 0.35, len(levels)) * np.exp(
            2j * np.pi * chance.random(len(levels))
        )
        bowing = sway(chance, (0.4, 0.15), (1.3, 0.08))
        layer = HarmonicGroup(
            0.3 * levels * body * high_pass(hertz, max(_STEADY_HZ, stroke.hertz)), shimmer=bowing
        )
        wander = sway(
            chance, (chance.uniform(5, 6.3), width_cents), (0.35, 3), (1.1, 2.5), (13, 1.5)
        )
        players.append(Oscillator([layer], 0.6 * tuning * width_cents, pan, wander))
    hiss = Hiss(0.5 * 10 ** (row["noise_db"] / 20) * softening, int(chance.integers(1 << 31)))
    return Waves(stroke.hertz, players, hiss)


@dataclass(frozen=True)
class Wind:
    """A wind player. Groups of harmonics speak in their own time, and waver on their own."""

    table: str
    corners_hz: tuple[float, float]
    """A low-pass at the lowest velocity, and at the highest."""
    vibrato_cents: float
    tremolo: float
    """How much the breath's vibrato moves the upper harmonics, as a share of their level."""
    chiff_db: float
    """The tongue's burst of air, against the steady breath."""
    others: float = 0.0
    """The gain of two more players, in unison to either side."""
    speaks_seconds: float = 0.09
    """No harmonic takes longer than this to rise."""

    def __call__(self, stroke: Stroke) -> Waves:
        """Its tone."""
        row, chance = measured(self.table, stroke), stroke.chance
        levels, softening = _levels(row, stroke, self.corners_hz)
        # Harmonics that were all in phase would buzz like a pulse, which no bell lets out.
        phases = np.exp(2j * np.pi * chance.random(len(levels)))
        harmonics = levels * chance.lognormal(0, 0.08, len(levels)) * phases
        groups = np.digitize(np.arange(1, len(levels) + 1), (2, 3, 4, 7))
        vibrato = sway(chance, (5.1, self.vibrato_cents), (0.8, 1.5), (2.3, 1), (17, 0.8))
        layers = []
        for group in np.unique(groups):
            inside = groups == group
            rise_seconds = np.median(row["rise_seconds"][: len(levels)][inside])
            rise_seconds = rise_seconds.clip(0.02, self.speaks_seconds)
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
                HarmonicGroup(
                    harmonics * inside, 0.35 / (1 + group), 1, float(rise_seconds), shimmer
                )
            )
        breath = 10 ** (row["noise_db"] / 20) * softening
        seed = int(chance.integers(1 << 31))
        chiff = Knock(breath * 10 ** (self.chiff_db / 20), np.full(len(BAND_HZ), 25.0), seed)
        players = [Oscillator(layers, chance.normal(0, 1), 0, vibrato, 0.3)]
        for side in (-1, 1) if self.others else ():
            other = HarmonicGroup(above_bass(stroke, self.others * levels), 0, 1, 0.07)
            drift = sway(chance, (0.5, 2.5), (1.9, 2), (7, 1.5))
            players.append(Oscillator([other], side * chance.uniform(3, 6), 0.7 * side, drift))
        return Waves(stroke.hertz, players, Hiss(breath, seed + 1), chiff)


def _levels(
    row: dict[str, Floats], stroke: Stroke, corners_hz: tuple[float, float]
) -> tuple[Floats, Floats]:
    """The harmonics' amplitudes at the stroke's velocity, and what that does to bands of noise."""
    corner_hz = corners_hz[0] * (corners_hz[1] / corners_hz[0]) ** stroke.force
    hertz = stroke.harmonics()[: len(row["levels_db"])] * stroke.hertz
    levels = 10 ** (row["levels_db"][: len(hertz)] / 20) * low_pass(hertz, corner_hz, 1)
    levels *= stroke.tilt(hertz / stroke.hertz, _TILT)
    # Noise under the fundamental was the recording room's.
    return levels, low_pass(BAND_HZ, corner_hz, 1) * high_pass(BAND_HZ, stroke.hertz)
