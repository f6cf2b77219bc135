"""What spotting learns from the corpus, and from real footage."""

from pathlib import Path

import numpy as np

from vbgm.errors import InputError
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.crops import arrange
from vbgm.lab.corpus.idioms import IDIOMS
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES, files_under
from vbgm.models.model import Statistics
from vbgm.models.tokens.stream import density_of
from vbgm.progress import no_progress
from vbgm.vision.footage import watch_video

QUANTILES = np.linspace(0, 1, 21)
_DENSITY_SONGS = 1500


def corpus_statistics(corpus: Corpus, motion_quantiles: list[float]) -> Statistics:
    """Read the statistics off the training songs."""
    songs, vocabulary = corpus.training, corpus.vocabulary
    idiom, rng = IDIOMS[vocabulary.parts], np.random.default_rng(0)
    densities = [
        density_of(bar)
        for song in songs[:: -(-len(songs) // _DENSITY_SONGS)]
        for bar in arrange(
            song, vocabulary, range(min(song.bar_count, 32)), rng, drop_share=idiom.thinning_share
        )
        if bar
    ]
    return Statistics(np.quantile(densities or [1], QUANTILES).tolist(), motion_quantiles)


def measure_motion_quantiles(folder: Path) -> list[float]:
    """Quantiles of the motion speed of two-second stretches, each video counting alike."""
    speeds = []
    for path in files_under(folder, VIDEO_SUFFIXES):
        rhythm = watch_video(MediaFile.at(path), no_progress).rhythm
        starts = np.linspace(0, max(rhythm.duration_seconds - 2, 0), 20)
        speeds += [rhythm.mean_motion(start, start + 2) for start in starts]
    if not speeds:
        raise InputError(f"{folder} holds no videos")
    quantiles: list[float] = np.quantile(speeds, QUANTILES).round(5).tolist()
    return quantiles
