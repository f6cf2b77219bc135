"""The NES-VMDB paper's experiment: naming a game's genre from its music, real or generated."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.song import Song
from vbgm.lab.evaluation.pieces import Piece
from vbgm.lab.evaluation.tables import row
from vbgm.lab.papers.classifier import GenreTransformer

# The paper tests on a fifth of its data, and reports these accuracies.
TEST_ONE_IN = 5
PAPER_ACCURACIES = {"the paper, human": "29%", "the paper, generated, not asked": "22%"}


def game_genre_table(
    songs: Sequence[Song],
    human: Sequence[Piece],
    corpus: Corpus,
    generated: dict[str, tuple[list[Piece], list[str]]],
) -> Iterator[str]:
    """Train on most games; test on the others' `human` pieces, and on each generated group."""
    tested = _test_games(songs)
    training = [song for song in songs if song.genre and song.group not in tested]
    test = [
        (p, s.genre) for p, s in zip(human, songs, strict=True) if s.genre and s.group in tested
    ]
    classifier = GenreTransformer(training, corpus.vocabulary)
    majority = Counter(song.genre for song in training).most_common(1)[0][0]
    truth = [genre for _, genre in test]
    yield f"Genre, learned from {len(training)} pieces and tested on {len(tested)} other games"
    yield row("", ("pieces", "accuracy", "balanced"))
    yield _accuracy_row(f"always {majority}", [majority] * len(truth), truth)
    for name, (pieces, genres) in ({"human": ([p for p, _ in test], truth)} | generated).items():
        yield _accuracy_row(name, [classifier.name(p.bars, p.tempo_bpm) for p in pieces], genres)
    yield from (row(name, ("", accuracy)) for name, accuracy in PAPER_ACCURACIES.items())


def _test_games(songs: Sequence[Song]) -> set[str]:
    """One game in five of each genre, so that every genre with two games is on both sides."""
    genre_of = {song.group: song.genre for song in songs if song.genre}
    games = sorted(genre_of, key=lambda game: zlib.crc32(game.encode()))
    return {
        game
        for genre in set(genre_of.values())
        for game in [each for each in games if genre_of[each] == genre][1::TEST_ONE_IN]
    }


def _accuracy_row(name: str, named: Sequence[str | None], truth: Sequence[str]) -> str:
    right, genres = np.array(named) == np.array(truth), np.array(truth)
    balanced = np.mean([right[genres == genre].mean() for genre in set(truth)])
    return row(name, (len(truth), f"{right.mean():.0%}", f"{balanced:.0%}"))
