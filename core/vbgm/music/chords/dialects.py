"""A chart's symbols, read together, since ``B``, ``Do`` and ``a`` depend on the others."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vbgm.music.chords.chord import NO_CHORD, Chord
from vbgm.music.chords.numerals import in_numerals, read_numerals
from vbgm.music.chords.qualities import is_quality, read_quality
from vbgm.music.chords.symbols import (
    Symbol,
    english,
    in_letters,
    in_syllables,
    is_german,
    is_no_chord,
    unknown_chord,
)
from vbgm.music.harmony import Key
from vbgm.support.errors import InputError


class Reading(NamedTuple):
    """What the words of one chart mean."""

    chords: dict[str, Chord]
    symbols: dict[Chord, Symbol]
    """How each chord was first written. Numerals have none."""
    home: Key | None
    """For Roman numerals, the home key that their chords are in."""


def is_symbol(word: str) -> bool:
    """Whether a word is a chord in any dialect."""
    return bool(is_no_chord(word) or in_letters(word) or in_syllables(word) or in_numerals(word))


def read_symbols(words: Sequence[str]) -> Reading:
    """The words must all be in one dialect: letters, Roman numerals, or do re mi."""
    silent = {word: NO_CHORD for word in words if is_no_chord(word)}
    named = [word for word in dict.fromkeys(words) if word not in silent]
    if not named:
        raise InputError('there are no chords; write them like "F#m D A E"')
    for word in named:
        if not is_symbol(word):
            raise unknown_chord(word)
    for dialect in (in_letters, in_syllables, in_numerals):
        if len(symbols := [*filter(None, map(dialect, named))]) == len(named):
            break
    else:
        first = next(each for each in (in_letters, in_syllables, in_numerals) if each(named[0]))
        odd = next(word for word in named if not first(word))
        raise InputError(
            f"the chords {named[0]!r} and {odd!r} are named in two ways; use only letters, only"
            " Roman numerals, or only do re mi"
        )
    if dialect is in_numerals:
        chords, home = read_numerals(symbols)
        return Reading(dict(zip(named, chords, strict=True)) | silent, {}, home)
    _check_capitals(symbols)
    if dialect is in_letters:
        symbols = _with_german_b(_with_small_minors(symbols))
    symbols = [Symbol(english(each.root), each.quality, english(each.bass)) for each in symbols]
    chords = [Chord.of_symbol(each) for each in symbols]
    written = dict(reversed([*zip(chords, symbols, strict=True)]))
    return Reading(dict(zip(named, chords, strict=True)) | silent, written, None)


def _check_capitals(symbols: Sequence[Symbol]) -> None:
    """``M`` is major, but not for sure with Caps Lock on, or if other major chords have none."""
    qualities = [each.quality for each in symbols]
    shouted = any(re.search("MAJ|SUS|DIM|AUG|ADD|ALT", each) for each in qualities)
    for symbol in symbols:
        bare = symbol.quality == "M" and "" in qualities
        if bare or (shouted and re.match("M(?![AI])|MADD", symbol.quality)):
            rest = symbol.quality[1:].lower()
            raise InputError(
                f"the chord {str(symbol)!r} could be minor or major; write {symbol.root}m{rest} or"
                f" {symbol.root}maj{rest}"
            )


def _with_small_minors(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Among capitals, a small letter is a minor chord, as German and Polish songbooks have it."""
    capitals = [at for at, each in enumerate(symbols) if each.root[0].isupper()]
    # A phone makes the first letter a capital, and a chart that writes "m" needs no small letters.
    meant = any(capitals) and not any(_is_minor(each) for each in symbols)
    read = []
    for symbol in symbols:
        says_major = re.match("(?i: ?-?(maj|dur|aug))|[M^+]", symbol.quality)
        open_third = "3" in read_quality(symbol.quality, symbol.root) and not says_major
        if capitals and symbol.root[0].islower() and open_third:
            if not meant or not is_quality("m" + symbol.quality):
                name = english(symbol.root)
                raise InputError(
                    f"the chord {str(symbol)!r} could be major or minor; write"
                    f" {name}{symbol.quality} or {name}m{symbol.quality}"
                )
            symbol = symbol._replace(quality="m" + symbol.quality)
        read.append(symbol)
    return read


def _is_minor(symbol: Symbol) -> bool:
    return {"b3", "5"} <= {*read_quality(symbol.quality, symbol.root)}


def _with_german_b(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Whoever writes H means B flat by B. The Dutch write Fis too, but their B flat is Bes."""
    notes = {note.lower() for each in symbols for note in (each.root, each.bass)}
    if "b" not in notes or "bes" in notes:
        return [*symbols]
    if "h" not in notes and any(map(is_german, notes)):
        raise InputError("among German names, B could be B flat or B natural; write Bb or H")
    flat = {"B": "Bb", "b": "bb"} if "h" in notes else {}
    return [
        Symbol(flat.get(root, root), quality, flat.get(bass, bass))
        for root, quality, bass in symbols
    ]
