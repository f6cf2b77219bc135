"""What spotting learns from the corpus, and from real footage."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.crops import arrange
from vbgm.lab.corpus.parts import main_parts
from vbgm.lab.corpus.song import ONSET, Song
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES, files_under
from vbgm.models.model import Statistics
from vbgm.models.tokens.stream import density_of
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.support.errors import InputError
from vbgm.support.progress import no_progress
from vbgm.vision.footage import watch_video

QUANTILES = np.linspace(0, 1, 21)
# Cues are a little thinner than songs, so densities are read with parts dropped this often.
THINNING_SHARE = 0.15
# A part is in a song's line-up if it plays in this share of the bars.
MIN_PLAYING_SHARE = 0.25
_DENSITY_SONGS, _MIN_GENRE_SONGS, _PHRASE_BARS = 600, 20, 4


def corpus_statistics(corpus: Corpus, motion_quantiles: list[float]) -> Statistics:
    """Read the statistics off the training songs."""
    songs, vocabulary = corpus.training, corpus.vocabulary
    by_genre = {genre: [s for s in songs if s.genre == genre] for genre in vocabulary.genres}
    known = {genre: own for genre, own in by_genre.items() if len(own) >= _MIN_GENRE_SONGS}
    return Statistics(
        _density_quantiles(songs, vocabulary),
        motion_quantiles,
        {genre: _density_quantiles(own, vocabulary) for genre, own in known.items()},
        {genre: _lineups(own, vocabulary) for genre, own in known.items()},
    )


def _lineups(songs: Sequence[Song], vocabulary: Vocabulary) -> dict[str, float]:
    shares = defaultdict[str, float](float)
    total = sum(song.weight for song in songs)
    for song in songs:
        playing = defaultdict[int, set[int]](set)
        for track in song.tracks:
            playing[track.part].update(np.unique(track.notes[:, ONSET] // song.bar_ticks).tolist())
        bars = {
            part: len(own)
            for part, own in playing.items()
            if len(own) >= MIN_PLAYING_SHARE * song.bar_count
        }
        names = (vocabulary.part_names[part] for part in sorted(main_parts(bars)))
        shares[" ".join(names)] += song.weight / total
    return {names: round(share, 3) for names, share in sorted(shares.items()) if share >= 0.02}


def _density_quantiles(songs: Sequence[Song], vocabulary: Vocabulary) -> list[float]:
    """Of a phrase's mean density, for a bar of 4/4, since a phrase holds one level."""
    densities: list[float] = []
    rng = np.random.default_rng(0)
    for song in songs[:: -(-len(songs) // _DENSITY_SONGS)]:
        span = range(min(song.bar_count, 32))
        bars = arrange(song, vocabulary, span, rng, drop_share=THINNING_SHARE)
        own = [density_of(bar) * TICKS_PER_BAR / song.bar_ticks for bar in bars if bar]
        densities += [fmean(own[at:][:_PHRASE_BARS]) for at in range(0, len(own), _PHRASE_BARS)]
    quantiles: list[float] = np.quantile(densities or [1], QUANTILES).round(2).tolist()
    return quantiles


def measure_motion_quantiles(folder: Path) -> list[float]:
    """Quantiles of the motion speed of two-second stretches, each video counting alike."""
    speeds = []
    for path in files_under(folder, VIDEO_SUFFIXES):
        analysis = watch_video(MediaFile.at(path), no_progress).analysis
        starts = np.linspace(0, max(analysis.duration_seconds - 2, 0), 20)
        speeds += [analysis.mean_motion(start, start + 2) for start in starts]
    if not speeds:
        raise InputError(f"{folder} holds no videos")
    quantiles: list[float] = np.quantile(speeds, QUANTILES).round(5).tolist()
    return quantiles
