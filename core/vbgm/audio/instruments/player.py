"""Notes, cut and released from a cache of tones."""

import zlib
from collections import OrderedDict
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from vbgm.audio.instruments.catalogue import INSTRUMENTS
from vbgm.audio.instruments.tone import (
    CHUNK_SAMPLES,
    LOUDNESS_SECONDS,
    SAMPLE_RATE,
    Audio,
    Instrument,
    Stroke,
    Tone,
)
from vbgm.support.arrays import Floats

# The loudness of the first half second of a note at this velocity.
NOTE_LUFS, NOTE_VELOCITY = -26.0, 90
# Amplitude goes as this power of velocity: 40 is 12.7 dB under 100. General MIDI's power is 2.
VELOCITY_POWER = 1.6
# Equal power would make high notes piercing, so above C5 they fall by this much an octave.
TREBLE_PITCH, TREBLE_DB_PER_OCTAVE = 72, 1.5
# Repeats differ in level by up to this, besides being different takes.
REPEAT_DB = 0.4
# They also differ by an echo, whose delay is in this range. It moves each partial by up to 1.5 dB,
# for a fifth of a second.
ONSET_ECHO_SAMPLES = (12, 90)
_ONSET_ECHO = np.linspace(0.18, 0, SAMPLE_RATE // 5, dtype=np.float32)
# Where a tone has only one take, each note starts at another place in this much of it.
ENTRY_SECONDS = 0.5
# A release falls by this much before it is faded to nothing.
RELEASE_DB = 45.0
CACHE_BYTES = 20_000_000
# A tone's tables take up to a megabyte.
_CACHED_TONES = 6
_GOLDEN = (5**0.5 - 1) / 2

_Take = tuple[int, int, int]
"""A pitch, a layer's velocity, and a take's number."""
_Chunk = tuple[NDArray[np.int16], float]
"""A chunk in 16 bits, so that twice as many are kept, and the size of one of its steps."""


class NotePlayer:
    """Plays one instrument. What it returns never depends on what it has cached."""

    def __init__(self, name: str, instrument: Instrument) -> None:
        self._instrument, self._seed = instrument, zlib.crc32(name.encode())
        self._tones: OrderedDict[_Take, Tone] = OrderedDict()
        self._gains_and_lengths: dict[_Take, tuple[float, float]] = {}
        self._chunks: OrderedDict[tuple[_Take, int], _Chunk] = OrderedDict()
        falling = np.linspace(0, 1, round(instrument.release_seconds * SAMPLE_RATE))
        # The squared term rounds the corner at which the release starts.
        decibels = -RELEASE_DB * falling**2 / (falling + 0.05)
        self._release = (10 ** (decibels / 20) * (1 - falling**4)).astype(np.float32)

    def play(self, pitch: int, velocity: int, held_seconds: float, variant: int) -> Audio:
        """A note at 48 kHz from its onset to the end of its release, starting and ending at zero.

        Args:
            pitch: From 0 to 127.
            velocity: From 1 to 127.
            held_seconds: Until the release starts. A struck note may die away sooner.
            variant: Any number. Notes that differ in it differ in sound.

        Returns:
            A new array, of shape (1, samples) or (2, samples).
        """
        instrument = self._instrument
        layer = min(instrument.layers, key=lambda near: abs(near - velocity))
        take = (pitch, layer, variant % instrument.takes)
        gain, ringing_samples = self._gain_and_length(take)
        # Multiples of the golden ratio spread evenly from 0 to 1, and never repeat.
        luck = (variant % 1_000_003 + 7 * pitch) * _GOLDEN % 1
        gain *= (velocity / NOTE_VELOCITY) ** VELOCITY_POWER
        gain *= 10 ** (REPEAT_DB * (2 * luck - 1) / 20)
        held_samples = round(max(min(held_seconds * SAMPLE_RATE, ringing_samples), 0))
        entry = round(luck * ENTRY_SECONDS * SAMPLE_RATE) if instrument.takes == 1 else 0
        note = self._cut(take, entry, held_samples + len(self._release), float(gain))
        attack = _attack(self._attack_samples(velocity))[: note.shape[1]]
        note[:, : len(attack)] *= attack
        _colour_onset(note, luck)
        note[:, held_samples:] *= self._release
        return note

    def _attack_samples(self, velocity: int) -> int:
        slowest, quickest = self._instrument.attack_seconds
        return round(SAMPLE_RATE * float(slowest * (quickest / slowest) ** (velocity / 127) ** 2))

    def _cut(self, take: _Take, start: int, samples: int, gain: float) -> Audio:
        first = start // CHUNK_SAMPLES
        note = np.empty((len(self._chunk(take, first)[0]), samples), np.float32)
        for index in range(first, (start + samples - 1) // CHUNK_SAMPLES + 1):
            at = index * CHUNK_SAMPLES - start
            chunk, step = self._chunk(take, index)
            piece = note[:, max(at, 0) : at + CHUNK_SAMPLES]
            np.multiply(chunk[:, max(-at, 0) : samples - at], np.float32(gain * step), out=piece)
        return note

    def _chunk(self, take: _Take, index: int) -> _Chunk:
        chunk = self._chunks.pop((take, index), None)
        if chunk is None:
            chunk = _packed(self._tone(take).chunk(index))
        self._chunks[take, index] = chunk
        if len(self._chunks) * chunk[0].nbytes > CACHE_BYTES:
            self._chunks.popitem(last=False)
        return chunk

    def _tone(self, take: _Take) -> Tone:
        tone = self._tones.pop(take, None)
        if tone is None:
            pitch, velocity, number = take
            chance = np.random.default_rng([self._seed, pitch, number])
            tone = self._instrument.tone(Stroke(pitch, velocity, chance))
        self._tones[take] = tone
        if len(self._tones) > _CACHED_TONES:
            self._tones.popitem(last=False)
        return tone

    def _gain_and_length(self, take: _Take) -> tuple[float, float]:
        """The gain that brings a tone to `NOTE_LUFS`, and the samples for which it rings."""
        if take not in self._gains_and_lengths:
            tone, pitch = self._tone(take), take[0]
            spoken = LOUDNESS_SECONDS * SAMPLE_RATE / self._attack_samples(NOTE_VELOCITY)
            lufs = 10 * np.log10(np.mean(tone.powers() * _rise(spoken) ** 2)) - 0.691
            # Below hearing, a note that was as loud as the rest would be enormous.
            octaves_too_low = max(self._instrument.pitches[0] - pitch, 0) / 12
            trim_db = TREBLE_DB_PER_OCTAVE * max(pitch - TREBLE_PITCH, 0) / 12 + 9 * octaves_too_low
            gain = 10 ** ((NOTE_LUFS - trim_db - lufs) / 20)
            self._gains_and_lengths[take] = gain, tone.seconds * SAMPLE_RATE
        return self._gains_and_lengths[take]


def note_player(sound_name: str) -> NotePlayer:
    """A new player, with an empty cache, for one of the pitched sounds."""
    return NotePlayer(sound_name, INSTRUMENTS[sound_name])


def _packed(audio: Audio) -> _Chunk:
    """Each chunk has its own scale, so rounding is 90 dB under its peak however soft that is."""
    step = max(cv2.norm(audio, cv2.NORM_INF), 1e-12) / np.iinfo(np.int16).max
    whole = cv2.addWeighted(audio, 1 / step, audio, 0, 0, dtype=cv2.CV_16S)
    return np.asarray(whole, np.int16), step


def _colour_onset(note: Audio, luck: float) -> None:
    """Add a faint, brief echo, as if the string had been met at another point."""
    shortest, longest = ONSET_ECHO_SAMPLES
    delay = round(shortest + (longest - shortest) * (luck * 97 % 1))
    fading = _ONSET_ECHO[: note.shape[1] - delay]
    note[:, delay : delay + len(fading)] += note[:, : len(fading)] * fading * (luck * 31 % 2 - 1)


def _rise(shares: Floats) -> Floats:
    """An attack's gain at these shares of its length."""
    return np.asarray(np.sin(np.pi / 2 * np.minimum(shares, 1)) ** 1.5)


@lru_cache(maxsize=64)
def _attack(samples: int) -> Audio:
    return _rise(np.arange(samples) / samples).astype(np.float32)
