"""Boils sound down, a block at a time, to the few numbers a moment that listening needs."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples, read_sound
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import MAX_DURATION_SECONDS

RATE = 16_000
BLOCK_SAMPLES = 8 * RATE
# Onsets are measured 100 times a second over 64 ms, and pitches 10 times a second over 256 ms.
ONSET_RATE, ONSET_WINDOW = 100, 1024
PITCH_RATE, PITCH_WINDOW = 10, 4096
ONSETS_PER_PITCH = ONSET_RATE // PITCH_RATE
# Kick and bass, then voices and snare, then cymbals.
ONSET_ZONES_HZ = (30, 200, 2000, 7600)
# The bass, and the rest up to where overtones outnumber notes, as MIDI pitches.
REGISTERS = (27.5, 52.5, 96.5)
STEPS_PER_SEMITONE = 5
# Changes that are this far under a block's mean level count for little.
QUIET_RATIO = 0.1


@dataclass(frozen=True)
class Frames:
    """A stretch of sound."""

    onsets: Floats
    """How much each zone grows louder. Shape (frames at `ONSET_RATE`, zones)."""
    pitches: Floats
    """Spectral peaks. Shape (frames at `PITCH_RATE`, registers, steps of an octave)."""
    powers: Floats
    """The mean square, at `PITCH_RATE`."""

    @property
    def seconds(self) -> float:
        """Its length."""
        return len(self.powers) / PITCH_RATE

    def part(self, first: int, last: int) -> "Frames":
        """The stretch between two frames at `PITCH_RATE`."""
        onsets = self.onsets[first * ONSETS_PER_PITCH : last * ONSETS_PER_PITCH]
        return Frames(onsets, self.pitches[first:last], self.powers[first:last])


def read_frames(file: MediaFile) -> Frames:
    """The frames of a sound file, or of a video's own sound."""
    hop = RATE // PITCH_RATE
    before = np.zeros(PITCH_WINDOW, np.float32)
    parts: list[tuple[Samples, Samples, Samples]] = []
    for block in read_sound(
        file, origin_seconds=None, rate=RATE, samples=None, block=BLOCK_SAMPLES
    ):
        if len(parts) * BLOCK_SAMPLES >= MAX_DURATION_SECONDS * RATE:
            hours = MAX_DURATION_SECONDS // 3600
            raise LimitError(f"{file.name} is over {hours} hours long, the limit; use a part of it")
        left, right = np.pad(block, [(0, 0), (0, -block.shape[1] % hop)])
        # Channels of opposite polarity would cancel.
        mono = (left + right if left @ right >= -0.5 * (left @ left) else left - right) / 2
        led = np.concatenate([before, mono])
        before = led[-PITCH_WINDOW:]
        parts.append((_onsets(led), _pitches(led), np.square(mono).reshape(-1, hop).mean(axis=1)))
    if not parts:
        raise InputError(f"{file.name} has no sound to follow")
    return Frames(*map(np.concatenate, zip(*parts, strict=True)))


def _magnitudes(sound: Samples, window: int, hop: int) -> Samples:
    taper = np.hanning(window).astype(np.float32)
    return np.abs(np.fft.rfft(sliding_window_view(sound, window)[::hop] * taper))


@cache
def _bands() -> tuple[Samples, Samples]:
    """Matrices that pool lines into bands of a semitone or more, and those into zones."""
    hz = np.fft.rfftfreq(ONSET_WINDOW, 1 / RATE)
    inside = (hz > ONSET_ZONES_HZ[0]) & (hz < ONSET_ZONES_HZ[-1])
    semitones = np.round(12 * np.log2(np.maximum(hz, 1)))
    centres = np.unique(semitones[inside])
    zones = np.searchsorted(ONSET_ZONES_HZ[1:-1], 2 ** (centres / 12))
    return (semitones[:, None] == centres).astype(np.float32), np.eye(3, dtype=np.float32)[zones]


def _onsets(led: Samples) -> Samples:
    hop = RATE // ONSET_RATE
    to_bands, to_zones = _bands()
    bands = _magnitudes(led[PITCH_WINDOW - ONSET_WINDOW - hop :], ONSET_WINDOW, hop) @ to_bands
    levels = np.log1p(bands / (QUIET_RATIO * bands.mean() + 1e-9))
    return np.asarray(np.maximum(levels[2:] - levels[:-2], 0) @ to_zones)


def _pitches(led: Samples) -> Samples:
    hop = RATE // PITCH_RATE
    lines = _magnitudes(led[hop:], PITCH_WINDOW, hop)[:, : PITCH_WINDOW // 6] + 1e-9
    # A note is a narrow peak that stands well over the lines near it, which a drum's does not.
    around = sliding_window_view(np.pad(np.log(lines), [(0, 0), (10, 10)], "edge"), 21, axis=1)
    excess = lines - 2 * np.exp(around.mean(axis=2))
    low, middle, high = around[..., 9], around[..., 10], around[..., 11]
    frame, line = peak = np.nonzero((middle > low) & (middle >= high) & (excess > 0))
    low, middle, high = low[peak], middle[peak], high[peak]
    hz = (line + (high - low) / (2 * ((middle - low) + (middle - high)))) * RATE / PITCH_WINDOW
    pitch = 69 + 12 * np.log2(hz / 440)
    register = np.searchsorted(REGISTERS, pitch) - 1
    kept = (register == 0) | (register == 1)
    step = np.round(pitch * STEPS_PER_SEMITONE).astype(int) % (12 * STEPS_PER_SEMITONE)
    weights = np.zeros((len(lines), 2, 12 * STEPS_PER_SEMITONE), np.float32)
    np.add.at(weights, (frame[kept], register[kept], step[kept]), np.sqrt(excess[peak][kept]))
    return weights
