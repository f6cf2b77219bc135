"""A mix plan in, finished sound out, in memory that does not grow with its length."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from vbgm.audio import loudness
from vbgm.audio.filters import FRAME_SAMPLES
from vbgm.audio.loudness import PEAK_MARGIN_SAMPLES, STEP_SAMPLES
from vbgm.audio.master.levels import CEILING_DB, Level, Readings, step_gains
from vbgm.audio.mix.cache import is_worth_keeping
from vbgm.audio.mix.font_voices import FontVoices
from vbgm.audio.mix.passages import mixed_blocks
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import MixPlan
from vbgm.media.sound import Samples
from vbgm.support.arrays import Floats
from vbgm.support.progress import Progress, no_progress
from vbgm.support.threads import THREADS, mapped_ahead, one_blas_thread

# The mix is metered and written in pieces that fit the processor's cache.
_PIECE_SAMPLES = 2 * FRAME_SAMPLES
# A stem may peak higher than the mix, up to this, since it has only to fit its file.
_STEM_CEILING_DB = -0.1


class _Tape:
    """Buses of stereo sound on disk, where they wait until their level is known."""

    def __init__(self, file: IO[bytes], buses: int, samples: int, *, loop: bool) -> None:
        self._file, self.buses, self.samples, self._loop = file, buses, samples, loop
        self._written = 0
        file.truncate(buses * 2 * samples * 4)

    def add(self, start: int, sound: Samples) -> None:
        """Mix in a block. What runs past the end of a loop goes on at its start."""
        for offset, at, count in self._stretches(start, sound.shape[2]):
            piece = sound[..., offset : offset + count]
            if at < self._written:
                piece = piece + self.read(at, count)
            for row, samples in enumerate(piece.reshape(-1, count)):
                self._file.seek((row * self.samples + at) * 4)
                self._file.write(samples.data)
            self._written = max(self._written, at + count)

    def read(self, start: int, samples: int) -> Samples:
        """Shape (buses, 2, samples). Beyond the ends is silence, or the loop's other turns."""
        sound = np.zeros((self.buses * 2, samples), np.float32)
        for offset, at, count in self._stretches(start, samples):
            for row, out in enumerate(sound):
                self._file.seek((row * self.samples + at) * 4)
                self._file.readinto(out[offset : offset + count].data)  # type: ignore[attr-defined]
        return sound.reshape(-1, 2, samples)

    def _stretches(self, start: int, samples: int) -> Iterator[tuple[int, int, int]]:
        """For each unbroken stretch: its place in the block, its place on the tape, its length."""
        turns = range(start // self.samples, (start + samples) // self.samples + 1)
        for turn in turns if self._loop else [0]:
            origin = turn * self.samples
            first, last = max(start, origin), min(start + samples, origin + self.samples)
            if first < last:
                yield first - start, first - origin, last - first


@dataclass(frozen=True)
class Rendering:
    """Finished sound, which can be read once."""

    level: Level
    gains: Floats
    """What the mix was multiplied by, at the start of each step of the music and at its end."""
    blocks: Iterator[Samples]
    """The whole file, in blocks of shape (buses, 2, samples). The buses sum to the mix."""


@contextmanager
def rendering(
    plan: MixPlan,
    *,
    stems: bool = False,
    soundfont: Path | None = None,
    own: OwnVoices | None = None,
    folder: Path | None = None,
    cached: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Rendering]:
    """Play and mix a plan, into one bus or one for each stem, by way of a file in `folder`.

    Renders that follow one another can share their `own` voices, and so the tones already played.
    """
    music, buses = plan.music_samples, len(plan.stems) if stems else 1
    voices = FontVoices(soundfont) if soundfont else own or OwnVoices()
    cached = cached and not (stems or soundfont or plan.faders) and is_worth_keeping(plan)
    with one_blas_thread(), tempfile.TemporaryFile(dir=folder) as file:
        tape = _Tape(file, buses + bool(plan.faders), len(music), loop=plan.loop)
        apart = stems or bool(plan.faders)
        for start, block in mixed_blocks(plan, voices, stems=apart, cached=cached):
            progress("Rendering", 0.8 * min((start - music.start) / len(music), 1))
            tape.add(start - music.start, _faded(block, plan, stems) if plan.faders else block)
        readings = _readings(tape, slice(buses), progress)
        if plan.faders:
            gains, level = step_gains(plan, _readings(tape, slice(buses, None), progress), readings)
        else:
            gains, level = step_gains(plan, readings)
        gains = with_closing_gain(plan, gains)
        yield Rendering(level, gains, _finished(plan, tape, buses, gains, progress))


def render(plan: MixPlan, soundfont: Path | None = None) -> Samples:
    """The whole mix at once, of shape (2, samples)."""
    with rendering(plan, soundfont=soundfont) as sound:
        return np.hstack([block[0] for block in sound.blocks])


def with_closing_gain(plan: MixPlan, gains: Floats) -> Floats:
    """A loop's last step, which may be a short one, ends on the gain with which the loop starts."""
    last_share = (len(plan.music_samples) - 1) % STEP_SAMPLES / STEP_SAMPLES + 1 / STEP_SAMPLES
    return np.append(gains, gains[-1] + plan.loop * (gains[0] - gains[-1]) / last_share)


def gains_of(gains: Floats, start: int, samples: int) -> Samples:
    """A `Rendering`'s gain for each of some samples, which count from the start of the music."""
    first, into = divmod(start, STEP_SAMPLES)
    steps = gains[first : (start + samples - 1) // STEP_SAMPLES + 2]
    return loudness.between_steps(steps)[into : into + samples]


def _faded(block: Samples, plan: MixPlan, stems: bool) -> Samples:
    """The buses of a block of stems with the faders, and last the whole mix without them."""
    faded = block * np.array(plan.faders, np.float32)[:, None, None]
    heard = faded if stems else faded.sum(axis=0, keepdims=True)
    return np.concatenate([heard, block.sum(axis=0, keepdims=True)])


def _readings(tape: _Tape, buses: slice, progress: Progress) -> Readings:
    def pieces() -> Iterator[Samples]:
        for start in range(0, tape.samples, _PIECE_SAMPLES):
            progress("Rendering", 0.8 + 0.1 * start / tape.samples)
            samples = min(_PIECE_SAMPLES, tape.samples - start)
            yield tape.read(start - PEAK_MARGIN_SAMPLES, samples + 2 * PEAK_MARGIN_SAMPLES)[buses]

    with ThreadPoolExecutor(THREADS) as meters:
        each = zip(*mapped_ahead(meters, _metered, pieces()), strict=True)
        return Readings(*map(np.concatenate, each))


def _metered(buses: Samples) -> tuple[Floats, Floats, Floats]:
    """The `Readings` of a piece that has a margin at both ends."""
    mix, own = buses.sum(axis=0), np.s_[..., PEAK_MARGIN_SAMPLES:-PEAK_MARGIN_SAMPLES]
    peaks = loudness.true_peaks(mix)
    if len(buses) > 1:
        allowance = 10 ** ((CEILING_DB - _STEM_CEILING_DB) / 20)
        peaks = np.maximum(peaks, loudness.step_peaks(buses[own]) * allowance)
    return loudness.weighted_powers(mix[own]), loudness.step_powers(mix[own]), peaks


def _finished(
    plan: MixPlan, tape: _Tape, buses: int, gains: Floats, progress: Progress
) -> Iterator[Samples]:
    music = plan.music_samples

    def silence(samples: int) -> Iterator[Samples]:
        for start in range(0, samples, _PIECE_SAMPLES):
            yield np.zeros((buses, 2, min(_PIECE_SAMPLES, samples - start)), np.float32)

    yield from silence(music.start)
    for start in range(0, tape.samples, _PIECE_SAMPLES):
        progress("Rendering", 0.9 + 0.1 * start / tape.samples)
        block = tape.read(start, min(_PIECE_SAMPLES, tape.samples - start))[:buses]
        block *= gains_of(gains, start, block.shape[2])
        yield block
    yield from silence(plan.file_samples - music.stop)
