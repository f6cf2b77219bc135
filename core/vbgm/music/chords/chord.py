"""A chord in full: a root, a quality and a bass note."""

from dataclasses import dataclass
from functools import cached_property

from vbgm.music.chords.degrees import Degrees, name_of, number_of, semitones_of, sharps_in
from vbgm.music.chords.qualities import is_quality, read_quality
from vbgm.music.chords.symbols import (
    NO_CHORD_TEXT,
    Symbol,
    english,
    in_letters,
    in_syllables,
    is_no_chord,
    pitch_class_of,
    plain_signs,
    unknown_chord,
)
from vbgm.music.harmony import MAJOR_SCALE, Key, in_other_mode, spell

_COMMON = (
    *("", "m", "7", "maj7", "m7", "sus4", "sus2", "dim", "m7b5", "aug", "dim7", "7sus4", "6", "m6"),
    *("mmaj7", "add9", "madd9", "9", "maj9", "m9", "69", "7b9", "7#9", "7b5", "7#5", "11", "m11"),
    *("13", "5"),
)
QUALITIES = {name: tuple(map(semitones_of, read_quality(name))) for name in _COMMON}
"""The common qualities, in semitones above the root. For any chord's, use `Chord.intervals`."""
# The triad and the seventh chord on each of C to A in the home keys.
DIATONIC = (("", "maj7"), ("m", "m7"), ("m", "m7"), ("", "maj7"), ("", "7"), ("m", "m7"))


@dataclass(frozen=True)
class Chord:
    """The root and the bass are pitch classes. The quality is as `degrees.name_of` spells it."""

    root: int
    quality: str
    bass: int

    @classmethod
    def parse(cls, text: str) -> "Chord":
        """Read a symbol such as ``F#m``, ``Bb7(#9)``, ``C/E`` or ``N.C.``."""
        word = plain_signs(text).strip()
        if is_no_chord(word):
            return NO_CHORD
        if not (symbol := in_letters(word) or in_syllables(word)):
            raise unknown_chord(text)
        return cls.of_symbol(Symbol(english(symbol.root), symbol.quality, english(symbol.bass)))

    @classmethod
    def of_symbol(cls, symbol: Symbol) -> "Chord":
        """The chord of a symbol whose notes have English names."""
        quality = name_of(read_quality(symbol.quality, symbol.root))
        return cls(pitch_class_of(symbol.root), quality, pitch_class_of(symbol.bass or symbol.root))

    @classmethod
    def of_triad(cls, triad: int) -> "Chord":
        """A major or minor triad in root position."""
        return cls(triad % 12, "m" * (triad >= 12), triad % 12)

    @property
    def triad(self) -> int:
        """The nearest triad. With no third, it is the one that the home key has on that root."""
        notes = self.intervals
        minor = 4 not in notes and (3 in notes or self.root in (2, 4, 9, 11))
        return self.root + 12 * minor

    @property
    def is_known(self) -> bool:
        """Whether it is a chord at all, as one from a file may not be."""
        notes = 0 <= self.root < 12 and 0 <= self.bass < 12
        return self == NO_CHORD or (notes and is_quality(self.quality))

    @cached_property
    def degrees(self) -> Degrees:
        """Its notes as musicians count them, such as ``1``, ``b3`` and ``5``."""
        return read_quality("" if self == NO_CHORD else self.quality)

    @cached_property
    def intervals(self) -> tuple[int, ...]:
        """Its notes in semitones above the root, without the bass."""
        return tuple(map(semitones_of, self.degrees))

    @cached_property
    def tones(self) -> tuple[int, ...]:
        """Its pitch classes: the root, third, fifth, seventh and extensions, then the bass."""
        above = ((self.root + interval) % 12 for interval in self.intervals)
        return tuple(dict.fromkeys([*above, self.bass]))

    @cached_property
    def ruled_out(self) -> frozenset[int]:
        """The pitch classes that would contradict it, such as the natural ninth of a ``7b9``."""
        others = {"3": ["b3"], "7": ["b7"], "bb7": ["7", "b7"], "#5": ["5", "13"]}
        wrong = [
            other
            for each in self.degrees
            for other in others.get(each, [str(number_of(each))] * bool(sharps_in(each)))
        ]
        return frozenset((self.root + semitones_of(each)) % 12 for each in wrong) - {*self.tones}

    def moved(self, semitones: int) -> "Chord":
        """The same chord, higher."""
        if self == NO_CHORD:
            return self
        return Chord((self.root + semitones) % 12, self.quality, (self.bass + semitones) % 12)

    def in_other_mode(self, *, to_minor: bool) -> "Chord":
        """The chord on the same degree of the other home key."""
        if self == NO_CHORD:
            return self
        root, bass = (
            in_other_mode(each, to_minor=to_minor) % 12 for each in (self.root, self.bass)
        )
        if root == 11:
            # The chord on B is diminished, so its nearest neighbour stands in.
            return Chord.of_triad(14 if to_minor else 7)
        if "sus" in self.quality and root not in (4, 5):
            return Chord(root, self.quality, bass)
        triad, seventh = DIATONIC[MAJOR_SCALE.index(root)]
        plain = Chord(root, seventh if len(self.intervals) > 3 else triad, root)
        if self.bass in self.tones[:3] and bass not in plain.tones:
            # A chord from outside the key stays in the same inversion.
            bass = plain.tones[self.tones.index(self.bass)]
        return Chord(root, plain.quality, bass)

    def spelled(self, key: Key) -> Symbol:
        """The parts of a home-key chord's symbol, once it is moved to `key`."""
        if self == NO_CHORD:
            return Symbol("", self.quality)
        chord = self.moved(key.semitones_from_home)
        bass = spell(chord.bass, key) * (chord.bass != chord.root)
        return Symbol(spell(chord.root, key), chord.quality, bass)

    def symbol(self, key: Key) -> str:
        """The symbol of a home-key chord once it is moved to `key`, such as ``Bbm7/F``."""
        return str(self.spelled(key))


NO_CHORD = Chord(0, NO_CHORD_TEXT, 0)
"""Only the drums and the tune play. Its tones are C major's, for a tune in either home key."""
