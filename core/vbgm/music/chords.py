"""Chords in full: a root, a quality and a bass note, and the symbols that musicians write."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from vbgm.music.harmony import KEYS, MAJOR_SCALE, Key, home_tonic, in_other_mode, pitch_class, spell
from vbgm.support.errors import InputError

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
# The triad and the seventh chord on each of C to A in the home keys.
DIATONIC = (("", "maj7"), ("m", "m7"), ("m", "m7"), ("", "maj7"), ("", "7"), ("m", "m7"))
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

    def in_other_mode(self, *, to_minor: bool) -> "Chord":
        """The chord on the same degree of the other home key."""
        root, bass = (
            in_other_mode(each, to_minor=to_minor) % 12 for each in (self.root, self.bass)
        )
        if root == 11:
            # The chord on B is diminished, so its nearest neighbour stands in.
            return Chord.of_triad(14 if to_minor else 7)
        if "sus" in self.quality and root not in (4, 5):
            return Chord(root, self.quality, bass)
        triad, seventh = DIATONIC[MAJOR_SCALE.index(root)]
        return Chord(root, seventh if len(QUALITIES[self.quality]) > 3 else triad, bass)

    def symbol(self, key: Key) -> str:
        """The symbol of a home-key chord once it is moved to `key`, such as ``Bbm7/F``."""
        chord = self.moved(key.semitones_from_home)
        over = f"/{spell(chord.bass, key)}" * (chord.bass != chord.root)
        return spell(chord.root, key) + chord.quality + over


@dataclass(frozen=True)
class Chart:
    """The user's chords: the two halves of each bar, and the text that they were read from."""

    bars: tuple[tuple[Chord, Chord], ...]
    text: str = field(compare=False)

    @classmethod
    def parse(cls, text: str) -> "Chart":
        """Read one chord a bar, or bars between ``|``. ``%`` repeats a bar."""
        return cls(tuple(_bars(text)), text)

    @cached_property
    def key(self) -> Key:
        """The key whose scale holds most of its notes, and on whose tonic it starts or ends."""
        return _key_of([chord for bar in self.bars for chord in bar])

    def at_home(self, key: Key) -> tuple[tuple[Chord, ...], ...]:
        """Its bars in the home key, if it is in `key`."""
        return tuple(
            tuple(chord.moved(-key.semitones_from_home) for chord in bar) for bar in self.bars
        )

    def transposed(self, old: Key, new: Key) -> "Chart":
        """The same chart in another key."""
        symbols = (" ".join(c.symbol(new) for c in dict.fromkeys(bar)) for bar in self.at_home(old))
        return Chart.parse(f"| {' | '.join(symbols)} |")

    def __str__(self) -> str:
        return self.text


def _bars(text: str) -> list[tuple[Chord, Chord]]:
    spaced = re.sub(r"[,;]|\s[-\u2013]\s", " ", text)
    written = [bar.strip(" :").split() for bar in spaced.split("|")]
    bars: list[tuple[Chord, Chord]] = []
    for symbols in filter(None, written) if "|" in text else ([each] for each in written[0]):
        if bars and symbols == ["%"]:
            bars.append(bars[-1])
            continue
        chords: list[Chord] = []
        for symbol in symbols:
            chords.append(chords[-1] if chords and symbol in ("/", ".") else Chord.parse(symbol))
        half = (len(chords) + 1) // 2
        if len(set(chords[:half])) > 1 or len(set(chords[half:])) > 1:
            raise InputError(
                f"the bar {' '.join(symbols)[:60]!r} has too many chords: a bar has one, or one"
                " for each half"
            )
        bars.append((chords[0], chords[-1]))
    if not bars:
        raise InputError('there are no chords; write them like "F#m D A E"')
    return bars


def _key_of(chords: Sequence[Chord]) -> Key:
    def fit(key: Key) -> float:
        home = [chord.moved(-key.semitones_from_home) for chord in chords]
        tonic = home_tonic(minor=key.minor)
        # A minor key's major dominant has the leading note.
        inside = [
            tone in MAJOR_SCALE or (key.minor and tone == 8 and chord.root == 4)
            for chord in home
            for tone in chord.tones
        ]
        on_tonic = [chord.triad == tonic for chord in home]
        dwelt = 0.5 * on_tonic[0] + 0.3 * on_tonic[-1] + 0.6 * sum(on_tonic) / len(home)
        return 8 * sum(inside) / len(inside) + dwelt

    return max(KEYS, key=fit)
