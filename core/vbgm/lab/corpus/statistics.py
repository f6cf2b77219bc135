"""What spotting learns from the corpus, and from real footage."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from vbgm.cue.sheet import ANY_GENRE
from vbgm.errors import InputError
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.crops import arrange
from vbgm.lab.corpus.idioms import IDIOMS, Idiom
from vbgm.lab.corpus.song import Song
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES, files_under
from vbgm.models.model import Counted, GenreStatistics, Statistics
from vbgm.models.tokens.stream import density_of
from vbgm.music.harmony import home_tonic, is_borrowed
from vbgm.progress import no_progress
from vbgm.vision.footage import watch_video

QUANTILES = np.linspace(0, 1, 21)
# A progression that this many artists use is common property, and no misreading of one song.
MIN_ARTISTS = 3
MAX_SEQUENCES = 120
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
    common = {
        mode: (_counted(_progressions(each, idiom)), _counted(_cadences(each)))
        for mode, each in _by_mode(songs).items()
    }
    genres = {}
    for genre in (ANY_GENRE, *vocabulary.genres):
        own = [song for song in songs if genre in (song.genre, ANY_GENRE)] or songs
        modes = _by_mode(own)
        genres[genre] = GenreStatistics(
            tempo_bpm=round(float(np.median([song.tempo_bpm for song in own])), 1),
            part_shares={
                name: round(sum(any(t.part == part for t in s.tracks) for s in own) / len(own), 3)
                for part, name in enumerate(vocabulary.part_names)
            },
            progressions={m: _counted(_progressions(modes[m], idiom), common[m][0]) for m in modes},
            cadences={m: _counted(_cadences(modes[m]), common[m][1]) for m in modes},
        )
    return Statistics(genres, np.quantile(densities or [1], QUANTILES).tolist(), motion_quantiles)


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


def _by_mode(songs: Sequence[Song]) -> dict[str, list[Song]]:
    return {mode: [s for s in songs if s.minor == (mode == "minor")] for mode in ("major", "minor")}


def _counted(uses: Iterable[tuple[tuple[int, ...], str]], common: Counted | None = None) -> Counted:
    """Sequences by their number of artists. One is enough for those in `common`."""
    artists = defaultdict(set)
    for chords, group in uses:
        artists[chords].add(group)
    known = {tuple(chords) for chords, _ in common or []}
    ranked = sorted(
        ((list(c), len(groups)) for c, groups in artists.items()), key=lambda e: (-e[1], e[0])
    )
    shared = [entry for entry in ranked if entry[1] >= MIN_ARTISTS or tuple(entry[0]) in known]
    # A small corpus has few shared progressions, and has to make do with its own.
    return (shared if len(shared) >= 4 else common or ranked)[:MAX_SEQUENCES]


def _foreign(chords: Iterable[int]) -> int:
    """How many of the chords have a note outside the home key."""
    return sum(map(is_borrowed, chords))


def _progressions(songs: Sequence[Song], idiom: Idiom) -> Iterable[tuple[tuple[int, ...], str]]:
    """The four bars from each section's start, where they move and stay mostly in the key."""
    for song in songs:
        for start in song.section_starts:
            chords = tuple(song.chords[start : start + 4].ravel().tolist())
            moves = len(chords) == 8 and len(set(chords)) > 1
            if moves and _foreign(chords) <= idiom.max_foreign_chords:
                yield chords, song.group


def _cadences(songs: Sequence[Song]) -> Iterable[tuple[tuple[int, ...], str]]:
    """Bars that lead to a section on the tonic from the fifth, the fourth, or a tone below."""
    for song in songs:
        tonic = home_tonic(minor=song.minor)
        for start in song.section_starts - {0}:
            first, second = song.chords[start - 1].tolist()
            leads = (second - tonic) % 12 in ((7, 5, 10) if song.minor else (7, 5))
            # The one borrowed chord that belongs in a cadence is a minor key's major dominant.
            in_key = not _foreign(
                chord for chord in (first, second) if not song.minor or chord != 4
            )
            if song.chords[start, 0] == tonic and leads and in_key:
                yield (first, second), song.group
