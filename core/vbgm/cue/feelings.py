"""The one mood that a few words for feelings come to."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from vbgm.cue.clauses import terms_of
from vbgm.cue.moods import MOODS
from vbgm.styles.words import Meaning, meaning_of, unknown_word, vocabulary
from vbgm.support.errors import InputError

MOOD_KINDS = ("feelings", "levels")
# A mood that was named is kept if its dynamics are this near the mean. Calm and happy are just
# further apart than that, so together they are warm.
_NAMED_WITHIN = 0.24


def read_mood(text: str) -> str:
    """The mood of a text such as ``hopeful`` or ``quiet and tense``."""
    return mood_of([str(term) for term in terms_of(text, forgiving=False)] or [text])


def mood_of(words: Sequence[str]) -> str:
    """The mood nearest to all of the words. Of two that are as near, the first that was named."""
    meanings = {word: _feeling(word) for word in words}
    for (one, first), (other, second) in combinations(meanings.items(), 2):
        names = frozenset((first.name, second.name))
        levels = "levels" in (first.kind, second.kind)
        if names in vocabulary().opposites and (not levels or names == {"calm", "energetic"}):
            raise InputError(
                f"the music cannot be both {one} and {other}, which are opposites; keep one, or"
                " give each a scene of its own"
            )
    named = [each.name for each in meanings.values()]
    felt = {each.name for each in meanings.values() if each.kind == "feelings"}
    # Epic says how big the music is more than how it feels, so beside hope or peace it is major.
    minor = bool(felt & {"sad", "dark", "tense"}) or felt - {"energetic"} == {"epic"}
    dynamics = fmean(MOODS[name].dynamics for name in named)
    away = {
        name: round(abs(MOODS[name].dynamics - dynamics), 6)
        for name in (*named, *MOODS)
        if MOODS[name].minor == minor
    }
    near = [name for name in away if name in named and away[name] < _NAMED_WITHIN]
    return min(near or away, key=away.__getitem__)


def _feeling(word: str) -> Meaning:
    meaning = meaning_of(word)
    if not meaning or meaning.kind not in MOOD_KINDS:
        cause = f"{word[:60]!r} is no mood" if meaning else unknown_word("mood", word)
        raise InputError(f"{cause}; choose from {', '.join(MOODS)}, or a feeling such as hopeful")
    return meaning
