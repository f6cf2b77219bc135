"""What every instrument shares: a tone that is rendered a chunk at a time, and its recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vbgm.support.arrays import Floats

Audio = NDArray[np.float32]
"""Shape (channels, samples)."""

SAMPLE_RATE = 48_000
# A chunk is half a second. It is worked out as a table of blocks by samples, which costs least
# when the table is nearly square.
BLOCK_SAMPLES, CHUNK_BLOCKS = 160, 150
CHUNK_SAMPLES = BLOCK_SAMPLES * CHUNK_BLOCKS
# No partial is higher than this, which leaves room under half the sample rate for any vibrato.
TOP_HZ = 18_000.0
# The moments, in seconds, over which a tone's loudness is averaged: its first half second.
LOUDNESS_SECONDS = (np.arange(25) + 0.5) / 50
# The force at which partials are not tilted: about mezzo-forte.
_LEVEL_FORCE = 0.7


class Tone(Protocol):
    """A note that is never released. Any chunk can be rendered without those before it."""

    @property
    def seconds(self) -> float:
        """When it has died away; infinite for one that sustains."""

    def powers(self) -> Floats:
        """Its K-weighted power, summed over the channels, at each of `LOUDNESS_SECONDS`."""

    def chunk(self, index: int) -> Audio:
        """`CHUNK_SAMPLES` of it."""


@dataclass(frozen=True)
class Stroke:
    """One way of playing one pitch."""

    pitch: int
    velocity: int
    chance: np.random.Generator
    """The source of all that differs from one take to the next."""

    @property
    def hertz(self) -> float:
        """In equal temperament."""
        return pitch_hertz(self.pitch)

    @property
    def force(self) -> float:
        """The velocity, from 0 to 1."""
        return self.velocity / 127

    def tilt(self, ratios: Floats, slope: float) -> Floats:
        """Gains for partials at these multiples of the pitch: the harder, the brighter."""
        return np.asarray(ratios ** (slope * (self.force - _LEVEL_FORCE)))

    def harmonics(self, top_hz: float = TOP_HZ) -> Floats:
        """The numbers, from 1, of the harmonics under `top_hz`; two at least, if they fit."""
        count = min(max(top_hz / self.hertz, 2), TOP_HZ / self.hertz, 256)
        return np.arange(1.0, int(count) + 1)


@dataclass(frozen=True)
class Instrument:
    """A recipe for tones, and how they begin and end."""

    tone: Callable[[Stroke], Tone]
    pitches: tuple[int, int]
    """The range for which it is voiced. It plays any other pitch too."""
    attack_seconds: tuple[float, float]
    """How long it takes to speak at the lowest velocity, and at the highest."""
    release_seconds: float
    """How long it takes to fall silent."""
    layers: tuple[int, ...] = (36, 62, 88, 114)
    """A note takes its tone from the nearest of these velocities, and its level from its own."""
    takes: int = 2
    """How many renders of a pitch there are to choose from. One is enough for a tone with no
    onset of its own, since each note enters it at another moment."""


def pitch_hertz(pitch: float) -> float:
    """A MIDI pitch's frequency, in equal temperament."""
    return float(440 * 2 ** ((pitch - 69) / 12))


def low_pass(hertz: Floats, corner_hz: float, order: float = 2) -> Floats:
    """The gain of a Butterworth filter."""
    return np.asarray((1 + (hertz / corner_hz) ** (2 * order)) ** -0.5)


def high_pass(hertz: Floats, corner_hz: float, order: float = 2) -> Floats:
    """The gain of a Butterworth filter."""
    return low_pass(1 / hertz, 1 / corner_hz, order)


def k_weights(hertz: Floats) -> Floats:
    """BS.1770's weighting of power, in its analogue form: within 0.2 dB from 20 Hz up."""
    shelf = (hertz / 1682) ** 4
    return np.asarray((1 + 2.512 * shelf) / (1 + shelf) / (1 + (38.1 / hertz) ** 2) ** 2)


def pan_gains(pans: Floats) -> Floats:
    """Left and right gains of constant power, on a new first axis, for pans from -1 to 1."""
    angles = (np.clip(pans, -1, 1) + 1) * np.pi / 4
    return np.stack([np.cos(angles), np.sin(angles)])
