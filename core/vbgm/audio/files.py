"""A cue as 48 kHz, 16-bit stereo WAV files, exactly as long as the picture."""

import tempfile
import wave
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from vbgm.audio import loudness
from vbgm.audio.chip_driver import chip_blocks
from vbgm.audio.levels import step_gains
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.synthesis import BLOCK_SAMPLES, render_blocks
from vbgm.cue.score import Cue
from vbgm.media.sound import Samples
from vbgm.progress import Progress

_FULL_SCALE = 32767


def sample_count(cue: Cue) -> int:
    """The length of the cue's audio."""
    return max(round(cue.rhythm.duration_seconds * SAMPLE_RATE), 1)


def write_audio(
    cue: Cue, mix: Path, stems: Sequence[Path], soundfont: Path, progress: Progress
) -> None:
    """Write the mix and, if paths are given for them, a stem for each track. Stems sum to the mix.

    The level depends on the whole cue, so the raw sound waits on disk until it is known.
    """
    total = sample_count(cue)
    starts = range(0, total, BLOCK_SAMPLES)
    if cue.score.for_chip:
        blocks = chip_blocks(cue, stems=bool(stems))
    else:
        blocks = render_blocks(cue, soundfont, stems=bool(stems))
    with tempfile.TemporaryFile(dir=mix.parent) as raw, ExitStack() as stack:
        powers, peaks = [], []
        for start, whole in zip(starts, blocks, strict=False):
            progress("Rendering", 0.8 * start / total)
            buses = whole[..., : total - start]
            summed = buses.sum(axis=0)
            powers.append(loudness.weighted_powers(summed))
            peaks.append(np.maximum(loudness.step_peaks(summed), loudness.step_peaks(buses)))
            raw.write(buses.tobytes())
        gains = step_gains(cue, np.concatenate(powers), np.concatenate(peaks))

        files = [stack.enter_context(wave.open(str(path), "wb")) for path in (mix, *stems)]
        for file in files:
            file.setparams((2, 2, SAMPLE_RATE, total, "NONE", ""))
        raw.seek(0)
        for start in starts:
            progress("Rendering", 0.8 + 0.2 * start / total)
            shape = (max(len(stems), 1), 2, min(BLOCK_SAMPLES, total - start))
            buses = np.frombuffer(raw.read(4 * int(np.prod(shape))), np.float32).reshape(shape)
            buses = buses * (_FULL_SCALE * loudness.sample_gains(gains, start, shape[2]))
            for file, sound in zip(files, (buses.sum(axis=0), *buses), strict=False):
                file.writeframesraw(
                    np.rint(sound.T).clip(-_FULL_SCALE, _FULL_SCALE).astype(np.int16).tobytes()
                )


def read_blocks(path: Path, samples: int) -> Iterator[Samples]:
    """Read back a file that `write_audio` wrote."""
    with wave.open(str(path)) as file:
        while content := file.readframes(samples):
            yield np.divide(
                np.frombuffer(content, np.int16).reshape(-1, 2).T, _FULL_SCALE, dtype=np.float32
            )
