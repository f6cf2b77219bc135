"""The kinds of chord that the models know."""

from functools import cache

from vbgm.music.chords import QUALITIES, Chord

# The qualities that are told apart, each with a handicap in cosine, so that a passing note does
# not make a plain triad something else. Set so that pop is mostly triads and jazz mostly sevenths.
FOUND_QUALITIES = {
    "": 0.0,
    "m": 0.0,
    "7": 0.02,
    "maj7": 0.025,
    "m7": 0.02,
    "sus4": 0.04,
    "sus2": 0.05,
    "dim": 0.04,
    "m7b5": 0.05,
    "5": 0.09,
}


@cache
def nearest_found_quality(quality: str) -> str:
    """The one of `FOUND_QUALITIES` that has the most of a quality's notes and the fewest others."""
    notes = set(Chord(0, quality, 0).intervals)
    return max(
        FOUND_QUALITIES,
        key=lambda name: len(notes & {*QUALITIES[name]}) - 1.5 * len({*QUALITIES[name]} - notes),
    )
