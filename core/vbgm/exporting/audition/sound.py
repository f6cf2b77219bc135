"""A take's sound for the page: its outline and loudness, and a plain copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from vbgm.audio import loudness
from vbgm.audio.loudness import POWER_SAMPLES, SAMPLE_RATE
from vbgm.audio.wav import PLAIN, wav_writer
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples, read_sound
from vbgm.media.source import open_media
from vbgm.support.errors import InputError
from vbgm.support.limits import check_duration

# About one for every two pixels of a desktop's timeline.
OUTLINE_POINTS = 600
_BLOCK_SAMPLES = 10 * POWER_SAMPLES


@dataclass(frozen=True)
class Levels:
    """How loud a sound is, as a whole and along its length."""

    lufs: float
    outline: list[int]
    """RMS levels, as percentages of the highest."""


def sound_seconds(file: MediaFile) -> float:
    """How long a file says that its sound is."""
    with open_media(file) as container:
        if not container.streams.audio or not container.duration:
            raise InputError(f"{file.name} has no sound; give a video with --video")
        check_duration(seconds := container.duration / av.time_base)
        return seconds


def blocks(file: MediaFile, seconds: float) -> Iterator[Samples]:
    """Stereo sound, cut or padded to `seconds`."""
    samples = max(round(seconds * SAMPLE_RATE), 1)
    return read_sound(
        file, origin_seconds=None, rate=SAMPLE_RATE, samples=samples, block=_BLOCK_SAMPLES
    )


def measure(file: MediaFile, seconds: float) -> Levels:
    """The levels of a file's first `seconds`."""
    measured = [
        (loudness.weighted_powers(block), loudness.step_powers(block))
        for block in blocks(file, seconds)
    ]
    weighted, steps = map(np.concatenate, zip(*measured, strict=True))
    rms = np.sqrt([part.mean() for part in np.array_split(steps, min(OUTLINE_POINTS, len(steps)))])
    outline = np.rint(100 * rms / max(rms.max(), 1e-9)).astype(int)
    return Levels(loudness.integrated_lufs(weighted), outline.tolist())


def write_copy(file: MediaFile, path: Path, seconds: float, gain_db: float = 0.0) -> None:
    """Write a WAV: browsers seek exactly in it, and it has no tags that would name the take."""
    with wav_writer(path, max(round(seconds * SAMPLE_RATE), 1), PLAIN) as write:
        for block in blocks(file, seconds):
            write(block * 10 ** (gain_db / 20))
