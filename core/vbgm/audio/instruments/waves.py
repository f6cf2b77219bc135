"""Tones that are held: oscillators that read band-limited tables, and drift as players do.

Pitch and level are sums of slow sinusoids whose rates have no common period. So a tone never
repeats, and its phase at any moment is known without rendering what came before.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.instruments.noise import Hiss, Knock
from vbgm.audio.instruments.tone import (
    BLOCK_SAMPLES,
    CHUNK_BLOCKS,
    CHUNK_SAMPLES,
    LOUDNESS_SECONDS,
    SAMPLE_RATE,
    Audio,
    Stroke,
    high_pass,
    k_weights,
    pan_gains,
)
from vbgm.support.arrays import Floats

# Tables are read without interpolation. The error is 67 dB under a wave that has 2 ** 12 samples
# for each cycle of its mean harmonic. Only the lowest and brightest would need more than 2 ** 15.
_CYCLE_BITS, _MOST_BITS = 12, 15
_PER_CENT = np.log(2) / 1200


@dataclass(frozen=True)
class Sway:
    """A slow wander about zero."""

    hertz: Floats
    depths: Floats
    phases: Floats
    """In cycles."""

    def at(self, seconds: Floats) -> Floats:
        """Its value."""
        return np.asarray(np.cos(self._angles(seconds)) @ self.depths)

    def integral(self, seconds: Floats) -> Floats:
        """Its integral over time, which also wanders about zero."""
        return np.asarray(np.sin(self._angles(seconds)) @ (self.depths / (2 * np.pi * self.hertz)))

    def _angles(self, seconds: Floats) -> NDArray[np.float32]:
        """Single floats, whose sines are many times quicker, once the whole turns are gone."""
        cycles = seconds[:, None] * self.hertz + self.phases
        return (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)


def sway(chance: np.random.Generator, *parts: tuple[float, float]) -> Sway:
    """A sway with a sinusoid near each of these (hertz, depth)."""
    hertz, depths = np.array(parts).T
    near = hertz * chance.uniform(0.9, 1.1, len(parts))
    return Sway(near, depths, chance.random(len(parts)))


@dataclass(frozen=True)
class HarmonicGroup:
    """Some of an oscillator's harmonics, whose gain moves from `first` to `last`."""

    harmonics: Floats | NDArray[np.complex128]
    """Amplitudes, from the fundamental up. A real one is a sine."""
    first: float = 1.0
    last: float = 1.0
    settle_seconds: float = 1.0
    shimmer: Sway | None = None
    """As a share of its gain."""

    def gains(self, seconds: Floats) -> Floats:
        """Its gain at those times."""
        gains = np.full(len(seconds), float(self.last))
        if self.first != self.last:
            gains += (self.first - self.last) * np.exp(
                -np.minimum(seconds / self.settle_seconds, 25)
            )
        return gains * (1 + self.shimmer.at(seconds)) if self.shimmer else gains


@dataclass(frozen=True)
class Oscillator:
    """One player: layers that stay in phase with each other."""

    layers: Sequence[HarmonicGroup]
    cents: float = 0.0
    pan: float = 0.0
    vibrato: Sway | None = None
    """In cents."""
    vibrato_delay_seconds: float = 0.0

    def cycles(self, hertz: float, seconds: Floats) -> Floats:
        """Its phase at those times."""
        if self.vibrato:
            bend = _PER_CENT * self.vibrato.integral(seconds)
            if self.vibrato_delay_seconds:
                bend *= 1 - np.exp(-(np.minimum(seconds / self.vibrato_delay_seconds, 5) ** 2))
            seconds = seconds + bend
        return np.asarray(hertz * 2 ** (self.cents / 1200) * seconds)


@dataclass(frozen=True)
class Waves:
    """Oscillators on one pitch, whose layers are of one length. It is mono if none is panned."""

    hertz: float
    oscillators: Sequence[Oscillator]
    hiss: Hiss | None = None
    knock: Knock | None = None
    seconds: float = np.inf

    @cached_property
    def _tables(self) -> Audio:
        layers = [layer for oscillator in self.oscillators for layer in oscillator.layers]
        spectra = np.pad([layer.harmonics for layer in layers], ((0, 0), (1, 0)))
        powers = (np.abs(spectra) ** 2).sum(axis=0)
        squares = np.arange(len(powers)) ** 2 @ powers / powers.sum()
        size = 1 << min(_CYCLE_BITS + int(np.ceil(np.log2(squares) / 2)), _MOST_BITS)
        return np.asarray(np.fft.irfft((-0.5j * size * spectra).astype(np.complex64), size))

    def powers(self) -> Floats:
        """Its K-weighted power at each of `LOUDNESS_SECONDS`, with the beats averaged out."""
        powers = np.zeros(len(LOUDNESS_SECONDS))
        for oscillator in self.oscillators:
            gains = np.array([layer.gains(LOUDNESS_SECONDS) for layer in oscillator.layers])
            harmonics = gains.T @ np.array([layer.harmonics for layer in oscillator.layers])
            weights = k_weights(self.hertz * np.arange(1.0, harmonics.shape[1] + 1))
            powers += np.abs(harmonics) ** 2 @ weights / 2
        return powers

    def chunk(self, index: int) -> Audio:
        """`CHUNK_SAMPLES` of it. Phases and gains are straight lines between the blocks' edges."""
        edges = (index * CHUNK_BLOCKS + np.arange(CHUNK_BLOCKS + 1)) * BLOCK_SAMPLES / SAMPLE_RATE
        pans = np.array([oscillator.pan for oscillator in self.oscillators])
        sides = pan_gains(pans).T if pans.any() else np.ones((len(pans), 1))
        waves = np.empty((len(self._tables), CHUNK_BLOCKS, BLOCK_SAMPLES), np.float32)
        gains: list[Floats] = []
        for oscillator, side in zip(self.oscillators, sides, strict=True):
            places = _table_places(oscillator.cycles(self.hertz, edges), self._tables.shape[1])
            for layer in oscillator.layers:
                self._tables[len(gains)].take(places, out=waves[len(gains)], mode="wrap")
                gains.append(layer.gains(edges)[:, None] * side)
        at_edges = np.stack(gains, axis=-1).astype(np.float32)
        lines = np.concatenate([at_edges[:-1], np.diff(at_edges, axis=0)], axis=1)
        level, slope = np.split((lines @ waves.swapaxes(0, 1)).swapaxes(0, 1), 2)
        blocks = level + slope * (np.arange(BLOCK_SAMPLES, dtype=np.float32) / BLOCK_SAMPLES)
        audio: Audio = blocks.reshape(-1, CHUNK_SAMPLES)
        if self.hiss:
            self.hiss.add_to(audio, index)
        if self.knock and index == 0:
            self.knock.add_to(audio)
        return audio


def above_bass(stroke: Stroke, levels: Floats) -> NDArray[np.complex128]:
    """A side oscillator's harmonics, at random phases.

    Its lowest are weak, or their slow beats against the centre would make a note fade in and out.
    """
    hertz = np.arange(1.0, len(levels) + 1) * stroke.hertz
    rising = high_pass(hertz, max(250, 2.7 * stroke.hertz))
    return np.asarray(levels * rising * np.exp(2j * np.pi * stroke.chance.random(len(levels))))


def _table_places(cycles: Floats, size: int) -> NDArray[np.intp]:
    """Each sample's place in a table. A cycle is 2 ** 32, so that overflow wraps the phase."""
    starts = (cycles[:-1] % 1 * 2**32).astype(np.uint32)
    steps = (np.diff(cycles) / BLOCK_SAMPLES * 2**32).astype(np.uint32)
    phases = np.multiply.outer(steps, np.arange(BLOCK_SAMPLES, dtype=np.uint32))
    phases += starts[:, None]
    phases >>= 33 - size.bit_length()
    return phases.astype(np.intp)
