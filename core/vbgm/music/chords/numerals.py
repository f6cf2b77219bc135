"""Chords as Roman numerals, which are read onto the home keys: C major, or A minor."""

import re
from collections.abc import Sequence

from vbgm.music.chords.chord import Chord
from vbgm.music.chords.degrees import name_of, semitones_of
from vbgm.music.chords.qualities import read_quality
from vbgm.music.chords.symbols import Symbol, split_symbol
from vbgm.music.harmony import Key, home_tonic
from vbgm.support.errors import InputError

_NUMBERS = ("I", "II", "III", "IV", "V", "VI", "VII")
_NUMERAL = r"[#b]?(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
# A figured bass's inversions: what kind of chord each is, and which of its tones is in the bass.
_FIGURES = {"64": ("", 2), "65": ("7", 1), "43": ("7", 2), "42": ("7", 3)}


def in_numerals(word: str) -> Symbol | None:
    """A symbol such as ``bVII``, ``ii7``, ``V7/vi``, ``I/3`` or ``I64``."""
    if figured := re.fullmatch(rf"({_NUMERAL})([°oø]?)(6/?[45]|4/?[23])", word):
        return Symbol(figured[1], figured[2], figured[3].replace("/", ""))
    return split_symbol(word, _NUMERAL, f"{_NUMERAL}|[#b]?[1-7]")


def read_numerals(symbols: Sequence[Symbol]) -> tuple[list[Chord], Key]:
    """The chords, and the home key that they are in."""
    _check_cases(symbols)
    tonics = [each for each in symbols if each.root in ("I", "i")]
    minor = bool(tonics) and "b3" in read_quality(_quality(tonics[0]))
    # A minor key's III, VI and VII are its own, unless the chart writes those with flats.
    lowered = minor and not any(re.fullmatch("(?i)b(III|VI|VII)", each.root) for each in symbols)
    key = Key(home_tonic(minor=minor) % 12, minor)
    return [_chord(each, lowered=lowered).moved(key.tonic) for each in symbols], key


def _check_cases(symbols: Sequence[Symbol]) -> None:
    """Where every numeral is in one case, the case may not be meant to say major or minor."""
    roots = [each.root.lstrip("#b") for each in symbols]
    if any(each.quality.startswith(("m", "-")) for each in symbols):
        return
    for symbol in symbols:
        capitals = all(map(str.isupper, roots)) and symbol.root in ("II", "III", "VI")
        small = all(map(str.islower, roots)) and symbol.root in ("ii", "iii", "vi") and "i" in roots
        if (capitals or small) and not symbol.quality:
            raise InputError(
                f"the chord {symbol.root!r} could be major or minor; write major chords in capitals"
                " and minor ones in small letters, as in I V vi IV, or add maj or m"
            )


def _quality(symbol: Symbol) -> str:
    quality = symbol.quality + _FIGURES.get(symbol.bass, ("", 0))[0]
    says_third = {"b3", "2", "4"} & {*read_quality(quality, symbol.root)}
    return quality if symbol.root[-1].isupper() or says_third or quality == "5" else "m" + quality


def _chord(symbol: Symbol, *, lowered: bool) -> Chord:
    """Above a tonic of C."""
    if symbol.quality == "6":
        raise InputError(
            f"the chord {symbol.root + '6'!r} could have an added sixth or be an inversion; write"
            f" {symbol.root}add6, or give the bass's step in the scale, as in I/3"
        )
    degrees = read_quality(_quality(symbol), symbol.root)
    applied = symbol.bass[-1:].isalpha()
    # A minor or diminished chord on the sixth or seventh step stands on the raised one.
    raised = applied or ("b3" in degrees and symbol.root.upper() in ("VI", "VII"))
    root = bass = _step(symbol.root, lowered=lowered and not raised)
    if applied:
        if symbol.root.upper() not in ("V", "VII", "II"):
            raise InputError(
                f"the chord {str(symbol)!r} could be borrowed from another key or have another bass"
                " note; give a bass as its step in the scale, as in IV/5"
            )
        root = bass = root + _step(symbol.bass, lowered=lowered)
    elif symbol.bass in _FIGURES:
        bass = root + semitones_of(degrees[_FIGURES[symbol.bass][1]])
    elif symbol.bass:
        own = {(root + semitones_of(each)) % 12 for each in degrees}
        bass = _step(symbol.bass, lowered=lowered and semitones_of(symbol.bass) not in own)
    return Chord(root % 12, name_of(degrees), bass % 12)


def _step(name: str, *, lowered: bool) -> int:
    """Semitones above the tonic, for a numeral or a number."""
    bare = name.lstrip("#b")
    number = int(bare) if bare.isdigit() else _NUMBERS.index(bare.upper()) + 1
    flat = lowered and number in (3, 6, 7) and not name.startswith("b")
    return semitones_of(name.removesuffix(bare) + str(number)) - flat
