"""A genre classifier that learns from real songs and sees notes alone: no programs, no tempo."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.song import Song
from vbgm.lab.evaluation.measures import MEASURED_BARS
from vbgm.lab.evaluation.pieces import Piece, song_piece
from vbgm.models.tokens.vocabulary import DRUM_OFFSET, MAX_PARTS, PITCH_COUNT
from vbgm.music.metre import COMMON_TIME, TICKS_PER_BAR
from vbgm.support.arrays import Floats

_KIT = [pitch + DRUM_OFFSET for pitch in (36, 38, 42, 46)]
_DURATION_EDGES, _PITCH_EDGES = (1, 2, 4, 8), (40, 48, 56, 64, 72)
# Strong, as a rare genre has under a hundred songs.
_REGULARISATION = 0.003
# It sees this many excerpts of each genre, so the rarer genres' songs more often.
_EXCERPTS_PER_GENRE = 800


def describe(piece: Piece) -> Floats:
    """How often each part and drum plays on each tick, at each length, height and degree."""
    ticks, kit = np.zeros((MAX_PARTS, TICKS_PER_BAR)), np.zeros((len(_KIT), TICKS_PER_BAR))
    lengths, heights = np.zeros((MAX_PARTS, 5)), np.zeros((MAX_PARTS, 6))
    degrees, drums = np.zeros((MAX_PARTS, 12)), np.zeros(PITCH_COUNT - 128)
    for bar in piece.bars:
        for tick, part in {(note.tick, note.part) for note in bar}:
            ticks[part, tick] += 1
        for note in bar:
            if note.pitch < 128:
                lengths[note.part, np.searchsorted(_DURATION_EDGES, note.duration + 1)] += 1
                heights[note.part, np.searchsorted(_PITCH_EDGES, note.pitch)] += 1
                degrees[note.part, note.pitch % 12] += 1
            else:
                drums[note.pitch - 128] += 1
                if note.pitch in _KIT:
                    kit[_KIT.index(note.pitch), note.tick] += 1
    counts = np.concatenate(
        [each.ravel() for each in (ticks, kit, lengths, heights, degrees, drums)]
    )
    return np.sqrt(counts / len(piece.bars))


class GenreClassifier:
    """Logistic regression in which every genre weighs the same."""

    def __init__(self, pieces: Sequence[Piece], genres: Sequence[str]) -> None:
        regression = LogisticRegression(C=_REGULARISATION, class_weight="balanced", max_iter=500)
        self._model = make_pipeline(StandardScaler(), regression)
        self._model.fit([describe(piece) for piece in pieces], genres)

    def recalls(self, pieces: Sequence[Piece], genres: Sequence[str]) -> dict[str, float]:
        """For each genre, the share of its pieces that are named rightly."""
        right = self._model.predict([describe(piece) for piece in pieces]) == np.array(genres)
        return {
            genre: float(right[np.array(genres) == genre].mean()) for genre in sorted(set(genres))
        }


def genre_lines(cues: Mapping[str, Sequence[Piece]], corpus: Corpus) -> Iterator[str]:
    """How often the genre that each cue was asked for is named, beside unseen songs' genres."""
    rng = np.random.default_rng(1)

    def excerpts(songs: Sequence[Song], count: int) -> tuple[list[Piece], list[str]]:
        # Cues are in 4/4 unless asked, so another metre would only give a song's genre away.
        by_genre = {g: [s for s in songs if (s.genre, s.metre) == (g, COMMON_TIME)] for g in cues}
        drawn = [
            (song_piece(own[i % len(own)], corpus.vocabulary, MEASURED_BARS, rng), genre)
            for genre, own in by_genre.items()
            if own
            for i in range(max(count, len(own)))
        ]
        return [piece for piece, _ in drawn], [genre for _, genre in drawn]

    pieces, genres = excerpts(corpus.training, _EXCERPTS_PER_GENRE)
    if len(set(genres)) < 2:
        yield "Genre named from the notes: the corpus has labels for under two of the genres"
        return
    classifier = GenreClassifier(pieces, genres)
    ours = (
        [piece.opening(MEASURED_BARS) for own in cues.values() for piece in own],
        [genre for genre, own in cues.items() for _ in own],
    )
    theirs = excerpts(corpus.validation, _EXCERPTS_PER_GENRE // 8)
    for name, labelled in (("cues", ours), ("unseen songs", theirs)):
        if labelled[0]:
            recalls = classifier.recalls(*labelled)
            each = ", ".join(f"{genre} {recall:.0%}" for genre, recall in recalls.items())
            mean = np.mean(list(recalls.values()))
            yield f"Genre named from the notes, {name}: {mean:.0%} ({each})"
