"""The names of notes and chords in a key. A name is a place on the line of fifths, with C at 0."""

from functools import cache
from typing import NamedTuple

from vbgm.music.chords import Chord
from vbgm.music.chords.degrees import number_of, semitones_of, sharps_in
from vbgm.music.harmony import Key, spell

_FIFTHS = "FCGDAEB"
# How many fifths above a root each step of its major scale is.
_STEPS = (0, 2, 4, -1, 1, 3, 5)
# From F flat to B sharp. A double sharp is right, and harder to read than the wrong name.
_SINGLE_ACCIDENTALS = range(-8, 13)


class Name(NamedTuple):
    """A letter, and its sharps or, if negative, flats."""

    step: str
    alter: int

    @classmethod
    def at(cls, fifths: int) -> "Name":
        """The name that is so many fifths above C."""
        return cls(_FIFTHS[(fifths + 1) % 7], (fifths + 1) // 7)


def sharps_of(key: Key) -> int:
    """The key's signature."""
    return _fifths(key.tonic, key) - 3 * key.minor


def signature_alter(step: str, key: Key) -> int:
    """What the signature does to a letter."""
    return (sharps_of(key) - _FIFTHS.index(step) + 6) // 7


@cache
def names_in(chord: Chord, key: Key) -> tuple[Name, ...]:
    """Each pitch class as a tone of a home-key chord, or else as a note of the key."""
    places = [_fifths(pitch_class, key) for pitch_class in range(12)]
    root = (chord.root + key.semitones_from_home) % 12
    for degree in chord.degrees:
        place = places[root] + _STEPS[(number_of(degree) - 1) % 7] + 7 * sharps_in(degree)
        if place in _SINGLE_ACCIDENTALS:
            places[(root + semitones_of(degree)) % 12] = place
    return tuple(map(Name.at, places))


def _fifths(pitch_class: int, key: Key) -> int:
    name = spell(pitch_class, key)
    return _FIFTHS.index(name[0]) - 1 + 7 * (name.count("#") - name[1:].count("b"))
