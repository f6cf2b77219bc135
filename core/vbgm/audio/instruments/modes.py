"""Tones that are struck or plucked: sums of decaying sinusoids.

A mode's waveform in any block is its waveform in the first, times one complex number. So a chunk
is one matrix product, of each block's starting values by one block's waveforms, and it is exact:
nothing is interpolated, and blocks meet without a seam.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.instruments.noise import Knock
from vbgm.audio.instruments.tone import (
    BLOCK_SAMPLES,
    CHUNK_BLOCKS,
    CHUNK_SAMPLES,
    LOUDNESS_SECONDS,
    SAMPLE_RATE,
    TOP_HZ,
    Audio,
    k_weights,
)
from vbgm.support.arrays import Floats

# A mode is dropped 80 dB under the strongest's start, and the tone ends when all are 60 dB under.
_DROPPED_NEPERS, _ENDED_NEPERS = 9.2, 6.9
# Values are kept above e to this power, since denormal floats are very slow.
_LEAST_NEPERS = -25


@dataclass(frozen=True)
class Modes:
    """Partials, each made of a few stages that are close in frequency, and so may beat."""

    hertz: Floats
    """Shape (partials, stages)."""
    decays: Floats
    """In nepers a second, and above zero. Shape (partials, stages)."""
    amplitudes: NDArray[np.complex128]
    """Shape (channels, partials, stages). A real one starts as a sine."""
    knock: Knock | None = None

    @cached_property
    def _nepers(self) -> Floats:
        """Each mode's starting level, against the strongest."""
        levels = np.abs(self.amplitudes).max(axis=0) * (self.hertz < TOP_HZ)
        return np.asarray(np.log(levels / levels.max() + 1e-12))

    @cached_property
    def seconds(self) -> float:
        """When it has died away."""
        return float(((self._nepers + _ENDED_NEPERS) / self.decays).max())

    def powers(self) -> Floats:
        """Its K-weighted power at each of `LOUDNESS_SECONDS`."""
        heard = self._nepers.max(axis=1) > -4
        hertz = self.hertz[heard]
        moved = turns(hertz - hertz[:, :1], self.decays[heard], LOUDNESS_SECONDS)
        partials = np.einsum("tps,cps->ctp", moved, self.amplitudes[:, heard])
        return np.asarray((np.abs(partials) ** 2).sum(axis=0) @ k_weights(hertz[:, 0]) / 2)

    def chunk(self, index: int) -> Audio:
        """`CHUNK_SAMPLES` of it."""
        start_seconds = index * CHUNK_SAMPLES / SAMPLE_RATE
        alive = self._nepers - self.decays * start_seconds > -_DROPPED_NEPERS
        hertz, decays = self.hertz[alive], self.decays[alive]
        block_seconds = start_seconds + np.arange(CHUNK_BLOCKS) * BLOCK_SAMPLES / SAMPLE_RATE
        amplitudes = self.amplitudes[:, alive].astype(np.complex64, order="C")
        starts = amplitudes[:, None] * turns(hertz, decays, block_seconds)
        waveforms = turns(-hertz, decays, np.arange(BLOCK_SAMPLES) / SAMPLE_RATE) * 1j
        # Seen as pairs of floats, these two give the imaginary part of the complex product.
        blocks = starts.view(np.float32) @ waveforms.view(np.float32).T
        audio: Audio = blocks.reshape(-1, CHUNK_SAMPLES)
        if self.knock and index == 0:
            self.knock.add_to(audio)
        return audio


def turns(hertz: Floats, decays: Floats, seconds: Floats) -> NDArray[np.complex64]:
    """Where each mode has got to from 1, with the times on a new first axis."""
    cycles = np.multiply.outer(seconds, hertz)
    cycles -= np.rint(cycles)
    angles = cycles.astype(np.float32) * np.float32(2 * np.pi)
    nepers = np.multiply.outer(seconds.astype(np.float32), -decays.astype(np.float32))
    sizes = np.exp(np.maximum(nepers, _LEAST_NEPERS))
    moved = np.empty(angles.shape, np.complex64)
    moved.real, moved.imag = sizes * np.cos(angles), sizes * np.sin(angles)
    return moved
