"""Keys and chords.

Plans and models work in the *home* keys, C major and A minor; a `Key` says how far the finished
music is moved from there. A triad is an int: 0-11 are the major ones on C to B, 12-23 the minor.
"""

import re
from dataclasses import dataclass

from vbgm.support.errors import InputError

CHORD_COUNT = 24
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)

_LETTERS, _FIFTHS = "CDEFGAB", "FCGDAEB"
# The spelling of each tonic that needs the fewest accidentals.
_MAJOR_TONICS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_MINOR_TONICS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
_KEY_PATTERN = re.compile(
    r"([A-G])[\s-]*(#|♯|sharp|b|♭|flat)?[\s-]*(major|maj|minor|min|m)?", re.IGNORECASE
)


def pitch_class(name: str) -> int:
    """The pitch class of a letter and any accidental, such as ``F#`` or ``Bflat``."""
    shift = 0 if not name[1:] else 1 if name[1:].lower() in ("#", "♯", "sharp") else -1
    return (MAJOR_SCALE[_LETTERS.index(name[0].upper())] + shift) % 12


def chord_tones(chord: int) -> tuple[int, int, int]:
    """The pitch classes of a triad's root, third and fifth."""
    root = chord % 12
    return root, (root + (3 if chord >= 12 else 4)) % 12, (root + 7) % 12


def in_other_mode(pitch: int, *, to_minor: bool) -> int:
    """A pitch of one home key, on the same degree of the other: two steps down to the minor."""
    octave, within = divmod(pitch, 12)
    # A note outside the scale goes with the degree above it, of which it is most often the flat,
    # but for the minor key's raised leading note.
    within -= within == 8 and not to_minor
    degree = next(at for at, step in enumerate(MAJOR_SCALE) if step >= within)
    octaves, moved = divmod(degree + (-2 if to_minor else 2), 7)
    return 12 * (octave + octaves) + MAJOR_SCALE[moved]


def folded(pitch: int, lowest: int, highest: int) -> int:
    """A pitch that is just outside a range, moved an octave towards it."""
    return pitch + 12 * ((pitch < lowest) - (pitch > highest))


def is_borrowed(chord: int) -> bool:
    """Whether a triad has a note outside the home key."""
    return not set(chord_tones(chord)) <= set(MAJOR_SCALE)


def home_tonic(*, minor: bool) -> int:
    """The tonic chord of the home key."""
    return 21 if minor else 0


@dataclass(frozen=True)
class Key:
    """A tonic pitch class (C is 0) and a mode."""

    tonic: int
    minor: bool

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Read a key as musicians type it: ``D``, ``F#m``, ``Bb minor``, ``e flat major``."""
        match = _KEY_PATTERN.fullmatch(text.strip())
        if not match:
            raise InputError(f"unknown key {text!r}; write it like D, Bb, F#m or 'Eb minor'")
        letter, accidental, mode = match.groups(default="")
        return cls(pitch_class(letter + accidental), mode == "m" or mode.lower().startswith("min"))

    @property
    def tonic_name(self) -> str:
        """The tonic's usual spelling, such as ``Bb``."""
        return (_MINOR_TONICS if self.minor else _MAJOR_TONICS)[self.tonic]

    @property
    def symbol(self) -> str:
        """Its short name, such as ``F#m``."""
        return self.tonic_name + "m" * self.minor

    @property
    def semitones_from_home(self) -> int:
        """The shorter way from the home key to this one: -6 to 5."""
        return (self.tonic - home_tonic(minor=self.minor) + 6) % 12 - 6

    def in_mode(self, *, minor: bool) -> "Key":
        """This key or its relative, which has the same notes."""
        return Key((home_tonic(minor=minor) + self.semitones_from_home) % 12, minor)

    def __str__(self) -> str:
        return f"{self.tonic_name} {'minor' if self.minor else 'major'}"


KEYS = tuple(Key(tonic, minor) for minor in (False, True) for tonic in range(12))
"""In the order of their tonic triads."""


def spell(pitch_class: int, key: Key) -> str:
    """A pitch class's name in a key, such as ``F#``: the nearest on the line of fifths."""
    tonic = (
        _FIFTHS.index(key.tonic_name[0])
        + 7 * (key.tonic_name[1:] == "#")
        - 7 * (key.tonic_name[1:] == "b")
    )
    # From the flattened sixth of a major key, and the flattened second of a minor one.
    lowest = tonic - (5 if key.minor else 4)
    place = lowest + (7 * pitch_class + 1 - lowest) % 12
    return _FIFTHS[place % 7] + "#" * (place // 7) + "b" * -(place // 7)
