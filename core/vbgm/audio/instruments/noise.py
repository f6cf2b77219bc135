"""Noise in octave bands: the knock of a hammer or a pick, and the hiss of breath or a bow."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from vbgm.audio.instruments.tone import CHUNK_SAMPLES, SAMPLE_RATE, TOP_HZ, Audio
from vbgm.support.arrays import Floats

BAND_HZ = 62.5 * 2.0 ** np.arange(9)
_BANK_SAMPLES = 1 << 16
# A knock is over in a quarter of a second. Stretches of hiss are joined over 10 ms.
_KNOCK_SAMPLES, _JOIN_SAMPLES = 12_000, 480
_STRIDE_SAMPLES = 200


def band_shapes(hertz: Floats) -> Floats:
    """Each band's gain at each frequency. Where they overlap, their squares sum to 1."""
    octaves = np.log2(np.maximum(hertz, 1) / BAND_HZ[:, None])
    return np.asarray(np.cos(np.pi / 2 * octaves.clip(-1, 1)) * (hertz < TOP_HZ))


@cache
def _bank() -> Audio:
    """A row of noise for each band, of unit power."""
    shapes = band_shapes(np.linspace(0, SAMPLE_RATE / 2, _BANK_SAMPLES // 2 + 1)).astype(np.float32)
    angles = 2 * np.pi * np.random.default_rng(0).random(shapes.shape, np.float32)
    rows = np.fft.irfft(shapes * (np.cos(angles) + 1j * np.sin(angles)))
    return np.asarray(rows / rows.std(axis=1, keepdims=True), np.float32)


def _starts(seed: int, index: int, channels: int) -> list[int]:
    """Scattered places in the bank. A checksum is far quicker than seeding a generator."""
    room = _BANK_SAMPLES - CHUNK_SAMPLES - _JOIN_SAMPLES
    return [zlib.crc32(f"{seed} {index} {side}".encode()) % room for side in range(channels)]


@dataclass(frozen=True)
class Knock:
    """A burst at a note's onset."""

    levels: Floats
    """Each band's first RMS."""
    decays: Floats
    """In nepers a second."""
    seed: int

    def add_to(self, first_chunk: Audio) -> None:
        """Mix it in. Two channels share half of its power."""
        seconds = np.arange(_KNOCK_SAMPLES, dtype=np.float32) / SAMPLE_RATE
        # A decay is that of whole strides times that within one, which needs far fewer powers.
        coarse, fine = (
            np.exp(np.maximum(-self.decays.astype(np.float32)[:, None] * times, -20))
            for times in (seconds[::_STRIDE_SAMPLES], seconds[:_STRIDE_SAMPLES])
        )
        envelopes = (coarse[..., None] * fine[:, None]).reshape(-1, _KNOCK_SAMPLES)
        levels, fade = self.levels.astype(np.float32), 1 - (seconds / seconds[-1]) ** 2
        bursts = [
            levels @ (envelopes * _bank()[:, start : start + _KNOCK_SAMPLES]) * fade
            for start in _starts(self.seed, 0, len(first_chunk))
        ]
        if len(bursts) == 2:
            bursts = [0.61 * bursts[0] + 0.35 * bursts[1], 0.61 * bursts[0] - 0.35 * bursts[1]]
        first_chunk[:, :_KNOCK_SAMPLES] += bursts


@dataclass(frozen=True)
class Hiss:
    """Steady noise. Each chunk comes from a new place in the bank, so it never loops."""

    levels: Floats
    """Each band's RMS."""
    seed: int

    def add_to(self, chunk: Audio, index: int) -> None:
        """Mix it into the chunk of that index."""
        levels = (self.levels / np.sqrt(len(chunk))).astype(np.float32)
        rising = np.sin(np.linspace(0, np.pi / 2, _JOIN_SAMPLES, dtype=np.float32))
        earlier, later = (_starts(self.seed, index + step, len(chunk)) for step in (0, 1))
        for channel, before, start in zip(chunk, earlier, later, strict=True):
            noise = levels @ _bank()[:, start : start + CHUNK_SAMPLES]
            tail = levels @ _bank()[:, before + CHUNK_SAMPLES :][:, :_JOIN_SAMPLES]
            noise[:_JOIN_SAMPLES] = noise[:_JOIN_SAMPLES] * rising + tail * rising[::-1]
            channel += noise
