"""Pianos, guitars, basses and mallets, from the partials that were fitted to real notes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.instruments.modes import Modes
from vbgm.audio.instruments.noise import BAND_HZ, Knock
from vbgm.audio.instruments.tables import measured
from vbgm.audio.instruments.tone import TOP_HZ, Stroke, high_pass, low_pass, pan_gains
from vbgm.support.arrays import Floats

# Partials this far under the strongest are masked, and are left out.
_LEAST_GAIN = 10 ** (-62 / 20)
# From take to take, a partial's level and decay vary by about these shares.
_LEVEL_CHANCE, _DECAY_CHANCE = 0.12, 0.06
# Noise under this was the recording room's.
_RUMBLE_HZ = 140.0
# A knock starts at no more than this share of the partials' amplitude.
_LOUDEST_KNOCK = 0.3


@dataclass(frozen=True)
class Struck:
    """A fitted table, and the voicing of what a SoundFont's notes do not show."""

    table: str
    corners_hz: tuple[float, float]
    """A softer stroke is a longer contact: a low-pass at the lowest velocity, and the highest."""
    least_decay: tuple[float, float] = (0.3, 0.3)
    """In nepers a second, and that again for each kilohertz. A looped sample decays too slowly."""
    corner_order: float = 1.0
    tilt: float = 1.5
    """How far velocity tilts the partials, where the real notes were all one recording."""
    knock_db: float = 0.0
    width: float = 0.0
    """How far the partials are panned apart. At 0 it is mono."""
    scatter: float = 0.5
    """In radians: how far from in phase the partials start."""
    stretch_cents: float = 0.0
    """How sharp it is tuned three octaves above middle C, and how flat three below."""
    players_cents: float = 0.0
    """How far out of tune a second player is. At 0 there is none."""

    def __call__(self, stroke: Stroke) -> Modes:
        """Its tone."""
        row, chance = measured(self.table, stroke), stroke.chance
        stretch = self.stretch_cents * min(max((stroke.pitch - 60) / 36, -1), 1) ** 3
        hertz = row["ratios"] * stroke.hertz * 2 ** (stretch / 1200)
        count = len(hertz)
        levels = 10 ** (row["levels_db"] / 20) * self._softening(stroke, hertz) * (hertz < TOP_HZ)
        levels *= stroke.tilt(row["ratios"], self.tilt)
        levels *= chance.lognormal(0, _LEVEL_CHANCE, count)
        # The two stages lie to either side of the partial, so that their mean is in tune.
        beats = row["beats_hz"] * np.sign(chance.normal(size=count)) * chance.normal(1, 0.1, count)
        stages_hz = hertz[:, None] + beats[:, None] * np.array([-0.3, 0.7])
        least = self.least_decay[0] + self.least_decay[1] * hertz[:, None] / 1000
        decays = np.maximum(np.stack([row["slow_decays"], row["fast_decays"]], axis=1), least)
        decays *= chance.lognormal(0, _DECAY_CHANCE, (count, 1))
        shares = np.stack([row["slow_shares"], 1 - row["slow_shares"]], axis=1)
        amplitudes = (levels * np.exp(1j * chance.normal(0, self.scatter, count)))[:, None] * shares
        if self.players_cents:
            # The second player's fundamental is weak, or its slow beat would hollow the note out.
            second = np.exp(2j * np.pi * chance.random(count)) * np.minimum(row["ratios"] / 3, 1)
            apart = 2 ** (self.players_cents * chance.uniform(0.7, 1.3) / 1200)
            stages_hz, decays = np.hstack([stages_hz, stages_hz * apart]), np.tile(decays, 2)
            amplitudes = np.hstack([amplitudes, amplitudes * second[:, None]])
        amplitudes = amplitudes * self._directions(stroke, stages_hz)
        heard = levels > _LEAST_GAIN * levels.max()
        knock = self._knock(stroke, row, float(np.linalg.norm(levels)))
        return Modes(stages_hz[heard], decays[heard], amplitudes[:, heard], knock)

    def _directions(self, stroke: Stroke, stages_hz: Floats) -> NDArray[np.complex128]:
        """Each mode's gain in each channel.

        A note has one place, further right as it rises, as at a keyboard. Its overtones radiate
        about that place, except in the bass.
        """
        if not self.width:
            return np.ones((1, 1, 1), complex)
        chance, partials_hz = stroke.chance, stages_hz[:, :1]
        spread = self.width * np.minimum(partials_hz / 500, 1)
        spread[0] *= 0.25
        place = 0.3 * self.width * min(max((stroke.pitch - 64) / 24, -1), 1)
        pans = chance.uniform(-0.5, 0.5, spread.shape) + chance.uniform(-0.3, 0.3, stages_hz.shape)
        lag = np.exp(1j * spread * chance.uniform(-0.9, 0.9, spread.shape))
        return np.asarray(pan_gains(place + spread * pans) * np.stack([lag, lag.conj()]))

    def _knock(self, stroke: Stroke, row: dict[str, Floats], partials_level: float) -> Knock:
        levels = 10 ** ((row["noise_db"] + self.knock_db) / 20)
        levels *= self._softening(stroke, BAND_HZ) * high_pass(BAND_HZ, _RUMBLE_HZ)
        levels *= min(_LOUDEST_KNOCK * partials_level / float(np.linalg.norm(levels)), 1)
        return Knock(levels, row["noise_decays"], int(stroke.chance.integers(1 << 31)))

    def _softening(self, stroke: Stroke, hertz: Floats) -> Floats:
        softest, hardest = self.corners_hz
        corner_hz = softest * (hardest / softest) ** stroke.force + stroke.hertz
        return low_pass(hertz, corner_hz, self.corner_order)
