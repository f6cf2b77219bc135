"""The different ideas that successive takes follow, the best first.

Each is the genre and mood most likely to suit if none of those before it did. So where the picture
might be of two things, the second take is for the other.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from vbgm.cue.moods import MOODS
from vbgm.spotting.suitability import Suitability

# What is left of an idea whose genre has been tried, and of one whose mood has.
TRIED_GENRE, TRIED_NAMED_GENRE, TRIED_MOOD = 0.02, 1e-6, 0.75
# Once an idea that is sure to suit a kind of video has been tried, this much of its share is left.
TRIED_KIND = 0.45
# An idea that suits less than this share as well as the first is not worth a take. The first three
# have to differ where they can, so less is asked of them.
WORTH_A_TAKE, WORTH_ONE_OF_THREE = 0.3, 0.04


class Pace(Enum):
    """A part of a range of tempos. When the ideas run out, they come round again at another."""

    ANY = (0.0, 1.0)
    BRISK = (0.75, 1.0)
    EASY = (0.0, 0.25)

    def of(self, tempos_bpm: tuple[float, float]) -> tuple[float, ...]:
        """That part of this range."""
        slowest, fastest = tempos_bpm
        return tuple(round(slowest + share * (fastest - slowest), 2) for share in self.value)


class Approach(NamedTuple):
    """What one take tries."""

    genre: str
    mood: str
    pace: Pace


def nth_approach(suits: Suitability, number: int) -> Approach:
    """The approach of that number, from 1."""
    plain = np.tensordot(suits.shares, suits.chances, 1)
    shares, novelty, ideas = suits.shares.copy(), np.ones_like(plain), list[tuple[str, str]]()
    # A few genres are ones that the user named, and each of those has its turn.
    named = len(suits.genres) <= 3
    best = plain.max(axis=1, keepdims=True) if named else plain.max()
    while len(ideas) < number:
        worth = plain >= best * (WORTH_ONE_OF_THREE if len(ideas) < 3 else WORTH_A_TAKE)
        scores = np.tensordot(shares, suits.chances, 1) * novelty * worth
        if not scores.any():
            break
        genre, mood = np.unravel_index(scores.argmax(), scores.shape)
        ideas.append((suits.genres[genre], list(MOODS)[mood]))
        suited = suits.chances[:, genre, mood] / suits.chances.max()
        shares *= 1 - (1 - TRIED_KIND) * suited
        novelty[genre] *= TRIED_NAMED_GENRE if named else TRIED_GENRE
        novelty[:, mood] *= TRIED_MOOD
        novelty[genre, mood] = 0
    times_round, at = divmod(number - 1, len(ideas))
    return Approach(*ideas[at], list(Pace)[times_round % len(Pace)])
