"""Chord progressions and cadences, drawn from those that the corpus uses."""

from collections.abc import Sequence

import numpy as np

from vbgm.cue.sheet import Theme
from vbgm.errors import InputError
from vbgm.models.model import Counted, GenreStatistics
from vbgm.music.harmony import home_tonic, is_borrowed

# Counts are flattened by this power, so that the commonest progression does not win every time.
POPULARITY_POWER = 0.7
# A song can sit on one chord under its words; a cue that does so for most of a theme is dull.
STATIC_WEIGHT = 0.1
# Borrowed chords take many forms, each too rare to be counted, so the few that are stand for all.
BORROWED_WEIGHT = 5.0


def draw_themes(
    statistics: GenreStatistics,
    count: int,
    kept: Sequence[Theme],
    rng: np.random.Generator,
    *,
    minor: bool,
) -> tuple[Theme, ...]:
    """`kept`, and new themes up to `count`. Only the first starts on the tonic."""
    progressions = statistics.progressions[_mode(minor)]
    tonic, themes = home_tonic(minor=minor), list(kept)
    while len(themes) < count:
        unused = [entry for entry in progressions if Theme(tuple(entry[0])) not in themes]
        fitting = [entry for entry in unused if (entry[0][0] == tonic) != bool(themes)]
        themes.append(Theme(_draw(fitting or unused or progressions, rng, minor=minor, vary=True)))
    return tuple(themes)


def draw_cadence(
    statistics: GenreStatistics, rng: np.random.Generator, *, minor: bool
) -> tuple[int, ...]:
    """The two chords of a bar that leads home."""
    cadences = statistics.cadences[_mode(minor)] or statistics.progressions[_mode(minor)]
    return _draw(cadences, rng, minor=minor, vary=False)[-2:]


def _mode(minor: bool) -> str:
    return "minor" if minor else "major"


def _interest(chords: list[int]) -> float:
    static = max(map(chords.count, chords)) > len(chords) / 2
    borrows = any(map(is_borrowed, chords))
    return min(len(set(chords)), 4) ** 2 * STATIC_WEIGHT**static * BORROWED_WEIGHT**borrows


def _draw(
    choices: Counted, rng: np.random.Generator, *, minor: bool, vary: bool
) -> tuple[int, ...]:
    """With `vary`, popularity counts for less and variety for more."""
    if not choices:
        raise InputError(
            f"this model learned from no songs in a {_mode(minor)} key; choose another --key"
        )
    weights = np.array(
        [
            count**POPULARITY_POWER * _interest(chords) if vary else count
            for chords, count in choices
        ],
        float,
    )
    return tuple(choices[rng.choice(len(choices), p=weights / weights.sum())][0])
