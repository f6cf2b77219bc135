"""A mix plan as 48 kHz, 16-bit stereo WAV files, exactly as long as the picture."""

import struct
import wave
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.master.levels import Level
from vbgm.audio.plan import MixPlan
from vbgm.audio.render import rendering
from vbgm.media.sound import Samples
from vbgm.support.progress import Progress

FULL_SCALE = 32767
_MIDDLE_C = 60


def write_audio(
    plan: MixPlan,
    mix: Path,
    stems: Sequence[Path],
    soundfont: Path | None,
    progress: Progress,
    *,
    cached: bool = False,
) -> Level:
    """Write the mix and, if paths are given for them, each of `plan.stems`. They sum to the mix."""
    with ExitStack() as stack:
        sound = stack.enter_context(
            rendering(
                plan,
                stems=bool(stems),
                soundfont=soundfont,
                folder=mix.parent,
                cached=cached,
                progress=progress,
            )
        )
        files = [stack.enter_context(wave.open(str(path), "wb")) for path in (mix, *stems)]
        for file in files:
            file.setparams((2, 2, SAMPLE_RATE, plan.file_samples, "NONE", ""))
        for buses in sound.blocks:
            for file, block in zip(files, (buses.sum(axis=0), *buses), strict=False):
                # This rounds and clips, in one pass.
                whole = cv2.addWeighted(block, FULL_SCALE, block, 0, 0, dtype=cv2.CV_16S)
                file.writeframesraw(cv2.transpose(whole).data)
    for path in (mix, *stems) if plan.loop else ():
        _mark_loop(path, plan.music_samples)
    return sound.level


def _mark_loop(path: Path, loop: range) -> None:
    """Append a ``smpl`` chunk with one endless forward loop, whose end is its last sample."""
    sampler = (0, 0, round(1e9 / SAMPLE_RATE), _MIDDLE_C, 0, 0, 0, 1, 0)
    body = struct.pack("<15I", *sampler, 0, 0, loop[0], loop[-1], 0, 0)
    with path.open("r+b") as file:
        file.seek(0, 2)
        file.write(b"smpl" + struct.pack("<I", len(body)) + body)
        size = file.tell()
        file.seek(4)
        file.write(struct.pack("<I", size - 8))


def read_blocks(path: Path, samples: int) -> Iterator[Samples]:
    """Read back a file that `write_audio` wrote."""
    with wave.open(str(path)) as file:
        while content := file.readframes(samples):
            yield np.divide(
                np.frombuffer(content, np.int16).reshape(-1, 2).T, FULL_SCALE, dtype=np.float32
            )
