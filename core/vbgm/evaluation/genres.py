"""A genre classifier that learns from real songs and sees notes alone: no programs, no tempo."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vbgm.cue.plan import TICKS_PER_BAR
from vbgm.evaluation.pieces import Piece
from vbgm.tokens.vocabulary import DRUM_OFFSET, MAX_PARTS, PITCH_COUNT

_KIT = [pitch + DRUM_OFFSET for pitch in (36, 38, 42, 46)]
_DURATION_EDGES, _PITCH_EDGES = (1, 2, 4, 8), (40, 48, 56, 64, 72)
# Strong, as a rare genre has under a hundred songs.
_REGULARISATION = 0.003


def describe(piece: Piece) -> NDArray[np.float64]:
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
