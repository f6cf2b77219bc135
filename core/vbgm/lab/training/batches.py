"""Crops packed into fixed-size sequences.

A sequence depends only on the seed and its number, which is what lets a run resume exactly and
lets any number of machines share it.
"""

import struct
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, starmap

import numpy as np
import torch
from torch.utils.data import Dataset

from vbgm.lab.corpus.crops import draw_crop
from vbgm.lab.corpus.song import Song
from vbgm.models.tokens.columns import CHUNK_TOKENS, NAMES
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

# More passes than this over a song and the model starts to memorise it.
MAX_PASSES = 8
# Tokens in an average arranged bar of the Lakh corpus.
TOKENS_PER_BAR = 42
MAX_FAILED_DRAWS = 2000
_ROW = struct.Struct(f"{len(NAMES)}q")


class OutOfKeyError(InputError):
    """So few of some songs' crops can be used that drawing them was given up."""

    def __init__(self, message: str = "the songs have too few passages that stay in one key"):
        super().__init__(message)


def song_weights(songs: Sequence[Song], total_tokens: int) -> Floats:
    """Genres by the square root of their size, short of `MAX_PASSES` over any song.

    Songs with no genre count as those of the largest one. A run too long for the cap to hold
    draws all songs alike.
    """
    sizes = defaultdict[str | None, float](float)
    for song in songs:
        sizes[song.genre] += song.weight
    sizes[None] = max(sizes.values())
    weights = np.array([song.weight * sizes[song.genre] ** -0.5 for song in songs])
    cap = MAX_PASSES * TOKENS_PER_BAR * np.mean([song.bar_count for song in songs]) / total_tokens
    for _ in range(20):
        weights = np.minimum(weights / weights.sum(), cap)
    normalised: Floats = weights / weights.sum()
    return normalised


class Sequences(Dataset[torch.Tensor]):
    """Endless sequences of shape (tokens, columns). Each crop starts on a chunk's edge."""

    def __init__(
        self,
        songs: Sequence[Song],
        vocabulary: Vocabulary,
        *,
        tokens: int,
        seed: int,
        weights: Floats | None = None,
    ) -> None:
        self._songs, self._vocabulary = songs, vocabulary
        self._tokens, self._seed, self._weights = tokens, seed, weights

    def __getitem__(self, index: int) -> torch.Tensor:
        rng = np.random.default_rng([self._seed, index])
        rows = np.zeros((self._tokens, len(NAMES)), np.int64)
        filled = 0
        for song in rng.choice(len(self._songs), MAX_FAILED_DRAWS, p=self._weights):
            if crop := draw_crop(self._songs[song], self._vocabulary, rng):
                encoded = crop.rows(self._vocabulary)
                packed = b"".join(starmap(_ROW.pack, islice(encoded, self._tokens - filled)))
                piece = np.frombuffer(packed, np.int64).reshape(-1, len(NAMES))
                rows[filled : filled + len(piece)] = piece
                filled += -(-len(piece) // CHUNK_TOKENS) * CHUNK_TOKENS
            if filled >= self._tokens:
                return torch.from_numpy(rows)
        raise OutOfKeyError
