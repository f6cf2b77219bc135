"""What the benchmarks of sound share: analysing clips, and reading a sound file."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from vbgm import pipeline
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.analysis import Analysis
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples


def rhythms_of(paths: Iterable[Path]) -> dict[str, Analysis]:
    """Each clip's rhythm, by its file name."""
    return {path.name: pipeline.analyse(MediaFile.at(path)) for path in paths}


def read_stereo(path: Path) -> Samples:
    """A file's first sound track at 48 kHz."""
    with av.open(f"file:{path}") as file:
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        pieces = [piece for frame in file.decode(audio=0) for piece in resampler.resample(frame)]
    return np.hstack([piece.to_ndarray() for piece in pieces]).astype(np.float32)
