"""A room's reverberation: the first reflections off its walls, then a diffuse tail."""

from functools import lru_cache

import numpy as np

from vbgm.audio.filters import Spectra, product, sound_of, spectra_of
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.media.sound import Samples
from vbgm.styles.style import Room
from vbgm.support.arrays import Floats

# A block, an equaliser's response and a room's of 3.4 s fit one FFT.
_FFT_SAMPLES, RESPONSE_SAMPLES = 2**19, 10 * 2**14
_METRES_A_SECOND = 343.0
# Length, width and height, in ratios that spread a room's modes evenly; then where the player and
# a pair of spaced microphones stand, as shares of those.
_SHAPE = np.array([1.0, 0.72, 0.45])
_PLAYER, _MICROPHONES = (0.27, 0.47, 0.3), ((0.62, 0.41, 0.37), (0.62, 0.58, 0.37))
# The share of a wave's amplitude that a wall returns, and the reflections that are traced.
_WALL, _BOUNCES = 0.8, 3
# The share of the room's energy in those reflections.
_EARLY_SHARE = 0.25
# Decay is set for each of these octaves. Halls hold the bass a little longer than the middle.
_BANDS_HZ = np.array([125, 500, 1000, 2000, 4000, 8000, 16000])
_BASS_DECAY = 1.15
# What goes to a reverb is usually cut below this, or the bass turns to mud.
_LOW_CUT_HZ = 170.0


def reverberation(sent: Samples, room: Spectra) -> Samples:
    """A room's stereo answer to a block of mono sound, about as loud as that sound."""
    wet = sound_of(product(spectra_of(sent[None], _FFT_SAMPLES), room))
    return wet[:, : len(sent) + RESPONSE_SAMPLES]


@lru_cache(maxsize=4)
def room_spectra(room: Room) -> Spectra:
    """Of its response to a click, at the left and at the right."""
    left, right = _EARLY_SHARE**0.5 * _reflections(room) + (1 - _EARLY_SHARE) ** 0.5 * _tail(room)
    middle, side = (left + right) / 2, (left - right) / 2 * room.width
    # Analogue filters, whose phase keeps the room from answering before it is spoken to.
    hertz = np.fft.rfftfreq(RESPONSE_SAMPLES, 1 / SAMPLE_RATE)
    low = 1j * hertz / _LOW_CUT_HZ
    tone = low**2 / (1 + 2**0.5 * low + low**2) / (1 + 1j * hertz / room.bright_hz)
    spectra = np.fft.rfft([middle + side, middle - side]) * tone
    heard = spectra[:, slice(*hertz.searchsorted([250, 2500]))]
    response = np.fft.irfft(spectra) / np.sqrt(np.mean(np.abs(heard) ** 2))
    return spectra_of(response, _FFT_SAMPLES)


def _reflections(room: Room) -> Floats:
    """By the image method (Allen and Berkley, 1979), without the direct sound. Of unit energy."""
    sides = room.size_metres * _SHAPE
    cells = np.indices([2 * _BOUNCES + 1] * 3).reshape(3, -1).T - _BOUNCES
    bounces = np.abs(cells).sum(axis=1)
    images = (cells + np.where(cells % 2, 1 - np.array(_PLAYER), _PLAYER)) * sides
    response = np.zeros((2, RESPONSE_SAMPLES))
    for ear, microphone in zip(response, _MICROPHONES, strict=True):
        metres = np.linalg.norm(images - sides * microphone, axis=1)
        seconds = (metres - metres.min()) / _METRES_A_SECOND + room.delay_seconds
        traced = (bounces > 0) & (bounces <= _BOUNCES)
        # Alternate signs keep the reflections from adding up to a boom.
        strengths = (-_WALL) ** bounces / metres
        np.add.at(ear, (seconds[traced] * SAMPLE_RATE).astype(int), strengths[traced])
    return np.asarray(response / np.linalg.norm(response))


def _tail(room: Room) -> Floats:
    """Noise that builds as the reflections thicken, and dies soonest in the treble."""
    seconds = np.arange(RESPONSE_SAMPLES, dtype=np.float32) / SAMPLE_RATE
    noise = np.random.default_rng(0).standard_normal((2, RESPONSE_SAMPLES), np.float32)
    spectra = np.fft.rfft(noise, norm="ortho")
    octaves = np.log2(np.fft.rfftfreq(RESPONSE_SAMPLES, 1 / SAMPLE_RATE).clip(1))
    decays = room.decay_seconds / np.hypot(1, _BANDS_HZ / room.bright_hz)
    decays[0] *= _BASS_DECAY
    tail = np.zeros((2, RESPONSE_SAMPLES))
    for decay, only in zip(decays.tolist(), np.eye(len(decays)), strict=True):
        band = spectra * np.interp(octaves, np.log2(_BANDS_HZ), only).astype(np.float32)
        tail += np.fft.irfft(band, norm="ortho") * np.exp(
            -np.log(1000) / decay * seconds.astype(float)
        )
    crossing_seconds = room.size_metres / _METRES_A_SECOND
    tail *= ((seconds - room.delay_seconds) / (1.5 * crossing_seconds)).clip(0, 1)
    tail *= (4 * (1 - seconds / seconds[-1])).clip(0, 1)
    return np.asarray(tail / np.linalg.norm(tail))
