"""What the benchmarks of sound share: clips that are analysed once, and reading a sound file."""

from collections.abc import Iterable
from pathlib import Path

import av
import joblib
import numpy as np
import platformdirs

from vbgm import pipeline
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.rhythm import Rhythm
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples


def rhythms_of(paths: Iterable[Path], *, fresh: bool = False) -> dict[str, Rhythm]:
    """Each clip's rhythm, by its file name. Analyses are kept between runs, unless `fresh`."""
    memory = joblib.Memory(platformdirs.user_cache_path("vbgm-benchmarks"), verbose=0)
    if fresh:
        memory.clear(warn=False)
    analysis = memory.cache(_analysis)
    return {path.name: analysis(path.resolve(), path.stat().st_size) for path in paths}


def _analysis(path: Path, size_bytes: int) -> Rhythm:
    return pipeline.analyse(MediaFile.at(path))


def read_stereo(path: Path) -> Samples:
    """A file's first sound track at 48 kHz."""
    with av.open(f"file:{path}") as file:
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        pieces = [piece for frame in file.decode(audio=0) for piece in resampler.resample(frame)]
    return np.hstack([piece.to_ndarray() for piece in pieces]).astype(np.float32)
