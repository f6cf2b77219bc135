"""Chords in full: a root, a quality and a bass note, and the symbols that musicians write."""

import re
from dataclasses import dataclass
from functools import cached_property

from vbgm.errors import InputError
from vbgm.music.harmony import Key, pitch_class, spell

# Each quality's symbol, and its notes in semitones above the root.
QUALITIES = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "m7": (0, 3, 7, 10),
    "sus4": (0, 5, 7),
    "sus2": (0, 2, 7),
    "dim": (0, 3, 6),
    "m7b5": (0, 3, 6, 10),
    "aug": (0, 4, 8),
    "dim7": (0, 3, 6, 9),
    "7sus4": (0, 5, 7, 10),
    "6": (0, 4, 7, 9),
    "m6": (0, 3, 7, 9),
    "mmaj7": (0, 3, 7, 11),
    "add9": (0, 4, 7, 2),
    "madd9": (0, 3, 7, 2),
    "9": (0, 4, 7, 10, 2),
    "maj9": (0, 4, 7, 11, 2),
    "m9": (0, 3, 7, 10, 2),
    "69": (0, 4, 7, 9, 2),
    "7b9": (0, 4, 7, 10, 1),
    "7#9": (0, 4, 7, 10, 3),
    "7b5": (0, 4, 6, 10),
    "7#5": (0, 4, 8, 10),
    "11": (0, 5, 7, 10, 2),
    "m11": (0, 3, 7, 10, 5),
    "13": (0, 4, 7, 10, 9),
    "5": (0, 7),
}
# Other ways to write a quality or a piece of one, in the order in which they are tried.
_SPELLINGS = (
    (r"[()]", ""),
    (r"6/9", "69"),
    (r"[Δ△^](?!\d)", "maj7"),
    (r"(?i:major|maj)$|M$", ""),
    (r"(?i:major|maj|ma(?!dd))|[MΔ△^](?=\d)", "maj"),
    (r"^(?i:minor|min|mi)|^[-\u2013]", "m"),
    (r"^[øØ]7?", "m7b5"),
    (r"^[°o]", "dim"),
    (r"^\+7|^aug7|^7\+", "7#5"),
    (r"^\+", "aug"),
    (r"sus$", "sus4"),
    (r"add2|^2$", "add9"),
)
_SYMBOL = re.compile(r"([A-Ga-g][#b]?)(.*?)(?:/([A-Ga-g][#b]?))?")


@dataclass(frozen=True)
class Chord:
    """The root and the bass are pitch classes, and the quality is one of `QUALITIES`."""

    root: int
    quality: str
    bass: int

    @classmethod
    def parse(cls, symbol: str) -> "Chord":
        """Read a symbol such as ``F#m``, ``Bbmaj7``, ``Dsus4`` or ``C/E``."""
        match = _SYMBOL.fullmatch(symbol.replace("♯", "#").replace("♭", "b"))
        quality = match[2] if match else "?"
        for pattern, usual in _SPELLINGS:
            quality = re.sub(pattern, usual, quality)
        if not match or quality.lower() not in QUALITIES:
            raise InputError(
                f"unknown chord {symbol[:40]!r}; write it like C, F#m, Bb7, Dsus4 or C/E"
            )
        return cls(pitch_class(match[1]), quality.lower(), pitch_class(match[3] or match[1]))

    @classmethod
    def of_triad(cls, triad: int) -> "Chord":
        """A major or minor triad in root position."""
        return cls(triad % 12, "m" * (triad >= 12), triad % 12)

    @property
    def triad(self) -> int:
        """The nearest triad. With no third, it is the one that the home key has on that root."""
        notes = QUALITIES[self.quality]
        minor = 4 not in notes and (3 in notes or self.root in (2, 4, 9, 11))
        return self.root + 12 * minor

    @cached_property
    def tones(self) -> tuple[int, ...]:
        """Its pitch classes, from the root."""
        above = ((self.root + interval) % 12 for interval in QUALITIES[self.quality])
        return tuple(dict.fromkeys([*above, self.bass]))

    def moved(self, semitones: int) -> "Chord":
        """The same chord, higher."""
        return Chord((self.root + semitones) % 12, self.quality, (self.bass + semitones) % 12)

    def symbol(self, key: Key) -> str:
        """The symbol of a home-key chord once it is moved to `key`, such as ``Bbm7/F``."""
        chord = self.moved(key.semitones_from_home)
        over = f"/{spell(chord.bass, key)}" * (chord.bass != chord.root)
        return spell(chord.root, key) + chord.quality + over
