"""Turns a drum's numbers into sound, once, in a form from which any hit is one matrix product.

A drum is rendered as three signals: its modes, and two unrelated takes of its noise. Each is kept
whole and as its treble alone. A hit mixes those six rows:

- Any blend ``cos(a) * first + sin(a) * second`` of the takes is a new take of the same level, so
  no two hits need be alike. Left and right use different angles, which gives the drum its width.
- Taking treble away makes a soft hit darker as well as quieter.
"""

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.kits.drum import DB_PER_NEPER, Drum, Noise, db_at_hz
from vbgm.audio.loudness import SAMPLE_RATE

Signal = NDArray[np.float32]

# A hit ends when it is this far under its peak, or at this length, which bounds the cache.
RANGE_DB, MAX_SECONDS = 58.0, 3.2
# It rises over 0.25 ms, too short to soften a stick, and fades over this share of its length.
RISE_SAMPLES, FADE_SHARE = 12, 0.25
# Drums are levelled by their energy in this time, about that over which the ear sums loudness.
LOUDNESS_SECONDS = 0.2
# Nothing is made outside these limits, where it would only use up headroom or alias.
LOWEST_HZ, HIGHEST_HZ = 30.0, 19_000.0
# The spacing of the lines in a grainy spectrum, near that of a cymbal's modes.
GRAIN_HZ = 14.0
_BLOCK_SAMPLES, _HOLD_SAMPLES = 256, 4


def render_rows(drum: Drum, seed: int) -> Signal:
    """The six rows of a drum, at an RMS of 1 over its first `LOUDNESS_SECONDS`."""
    peak_db = max(
        [m.peak_db for m in drum.modes] + [db for n in drum.noises for _, db in n.envelope]
    )
    floor_db = peak_db - RANGE_DB
    ends = [m.decay_seconds * (m.peak_db - floor_db) / DB_PER_NEPER for m in drum.modes]
    noise_ends = [_end_seconds(noise, floor_db) for noise in drum.noises]
    count = round(min(max(ends + noise_ends), MAX_SECONDS) * SAMPLE_RATE)

    rows = np.zeros((6, count), np.float32)
    if drum.modes:
        rows[0] = ring(drum, count)
    random = np.random.default_rng(seed)
    for noise, end_seconds in zip(drum.noises, noise_ends, strict=True):
        if length := min(round(end_seconds * SAMPLE_RATE), count):
            rows[1:3, :length] += _noise_takes(noise, drum.grain_db, length, random)

    opening = rows[:2, : round(LOUDNESS_SECONDS * SAMPLE_RATE)]
    kernel = _smoothing_kernel(opening.sum(axis=0))
    rows[:3] /= np.sqrt(np.square(opening).sum() / (LOUDNESS_SECONDS * SAMPLE_RATE))
    rows[:3, :RISE_SAMPLES] *= fade(RISE_SAMPLES)[::-1]
    for whole, treble in zip(rows[:3], rows[3:], strict=True):
        treble[:] = whole - np.convolve(whole, kernel, "same")
    rows[3:, :RISE_SAMPLES] *= fade(RISE_SAMPLES)[::-1]
    tail = round(count * FADE_SHARE)
    rows[:, -tail:] *= fade(tail)
    return rows


def fade(count: int) -> Signal:
    """Half a cosine, from exactly 1 to exactly 0."""
    return np.asarray(
        0.5 + 0.5 * np.cos(np.linspace(0, np.pi, count, dtype=np.float32)), np.float32
    )


def ring(drum: Drum, count: int) -> Signal:
    """The sum of a drum's modes."""
    hz, peak_db, decay_seconds, phases = np.transpose(drum.modes)
    ratio, glide_seconds = drum.glide
    lead_samples = (ratio - 1) * glide_seconds * SAMPLE_RATE
    rates = (2j * np.pi * hz - 1 / decay_seconds) / SAMPLE_RATE
    starts = 10 ** (peak_db / 20) * np.exp(1j * phases) * (hz < HIGHEST_HZ)
    # Each block's starting values times one block's waveforms is far cheaper than a sine a sample.
    blocks = starts * np.exp(np.arange(0, count + lead_samples, _BLOCK_SAMPLES)[:, None] * rates)
    waves = np.exp(rates[:, None] * np.arange(_BLOCK_SAMPLES))
    blocks, waves = blocks.astype(np.complex64), waves.astype(np.complex64)
    sound = (np.hstack([blocks.real, blocks.imag]) @ np.vstack([waves.imag, waves.real])).ravel()
    if lead_samples:
        steps = np.arange(count)
        ahead = lead_samples * -np.expm1(-steps / (glide_seconds * SAMPLE_RATE))
        sound = np.interp(steps + ahead, np.arange(len(sound)), sound)
    if drum.drive:
        peak = np.abs(sound).max()
        sound = np.tanh(sound * drum.drive / peak) * peak / np.tanh(drum.drive)
    return np.asarray(sound[:count], np.float32)


def _end_seconds(noise: Noise, floor_db: float) -> float:
    seconds = np.linspace(0, noise.envelope[-1][0], 500)
    heard = np.interp(seconds, *np.transpose(noise.envelope)) > floor_db
    return float(seconds[heard].max(initial=0))


def _noise_takes(noise: Noise, grain_db: float, count: int, random: np.random.Generator) -> Signal:
    size = min(s for k in range(9, 18) for s in (2 << k, 3 << k, 5 << k) if s >= count)
    lines_hz = np.arange(0, SAMPLE_RATE / 2, GRAIN_HZ)
    lines_db = db_at_hz(noise.spectrum, lines_hz) + grain_db * random.standard_normal(len(lines_hz))
    lines = 10 ** (lines_db / 20) * ((lines_hz > LOWEST_HZ) & (lines_hz < HIGHEST_HZ))
    edges = np.round((lines_hz + GRAIN_HZ / 2) * size / SAMPLE_RATE).astype(int)
    sizes = np.repeat(lines.astype(np.float32), np.diff(edges, prepend=0))
    phases = random.random(len(sizes), np.float32) * np.float32(2 * np.pi)
    steady = np.fft.irfft(sizes * (np.cos(phases) + 1j * np.sin(phases)), size)
    steady /= steady.std()
    seconds, decibels = np.transpose(noise.envelope)
    envelope_db = np.interp(np.arange(0, count, _HOLD_SAMPLES), seconds * SAMPLE_RATE, decibels)
    envelope = np.exp(envelope_db / DB_PER_NEPER, dtype=np.float32).repeat(_HOLD_SAMPLES)[:count]
    tail = round(count * FADE_SHARE)
    envelope[count - tail :] *= fade(tail)
    # Noise played backwards has the same spectrum, and is unrelated to itself played forwards.
    return np.asarray(np.stack([steady[:count], steady[::-1][:count]]) * envelope, np.float32)


def _smoothing_kernel(sound: Signal) -> Signal:
    """A low-pass filter that parts a drum's treble from the rest, wherever its treble lies."""
    hz = np.fft.rfftfreq(len(sound), 1 / SAMPLE_RATE)
    middle_hz = np.average(hz, weights=np.abs(np.fft.rfft(sound)) ** 2)
    # A Hann window of n samples halves the amplitude at 1/n of the sample rate.
    half_width = round(SAMPLE_RATE / np.clip(2 * middle_hz, 700, 8000) / 2)
    window = np.hanning(2 * half_width + 1).astype(np.float32)
    return np.asarray(window / window.sum(), np.float32)
