"""A mix plan as WAV files, exactly as long as the picture."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.master.ducking import fader_db
from vbgm.audio.master.levels import Level
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import MixPlan
from vbgm.audio.render import rendering
from vbgm.audio.wav import PLAIN, WavFormat, wav_writer
from vbgm.support.progress import Progress


def write_audio(
    plan: MixPlan,
    mix: Path,
    stems: Sequence[Path],
    soundfont: Path | None,
    progress: Progress,
    *,
    own: OwnVoices | None = None,
    cached: bool = False,
    form: WavFormat = PLAIN,
    unducked: Sequence[Path] = (),
) -> Level:
    """Write the mix and, if paths are given for them, each of `plan.stems`. They sum to the mix.

    The `unducked` stems, which are for a timeline, do so once the level's `ducking` is applied.
    They have 24 bits, and last to the end of the picture's last frame.
    """
    loop, length = plan.music_samples if plan.loop else None, plan.file_samples
    with ExitStack() as stack:
        sound = stack.enter_context(
            rendering(
                plan,
                stems=bool(stems or unducked),
                soundfont=soundfont,
                own=own,
                folder=mix.parent,
                cached=cached,
                progress=progress,
            )
        )
        ducked = [stack.enter_context(wav_writer(p, length, form, loop)) for p in (mix, *stems)]
        deep = replace(form, bit_depth=24)
        free = [stack.enter_context(wav_writer(p, plan.framed_samples, deep)) for p in unducked]
        done = 0
        for buses in sound.blocks:
            for write, block in zip(ducked, (buses.sum(axis=0), *buses), strict=False):
                write(block)
            if free and sound.level.ducking:
                seconds = (done + np.arange(buses.shape[2])) / SAMPLE_RATE
                buses *= (10 ** (fader_db(sound.level.ducking, seconds) / -20)).astype(np.float32)
            for write, block in zip(free, buses, strict=False):
                write(block)
            done += buses.shape[2]
    return sound.level
