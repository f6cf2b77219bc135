"""The words of one bar or line of a chart: its symbols, and the strokes that hold a chord."""

import re

from vbgm.music.chords.dialects import is_symbol
from vbgm.support.errors import InputError

HOLDS = ("/", ".", "-", "_")
SAME_BAR = ("%", "x", "./.")
# Brackets keep what is in them together, as in C7(b9, #11).
_WORD = re.compile(r"(?:\([^()]{0,40}\)|[^\s,;>→⇒•·])+")
_TRAILING_HOLDS = re.compile(r"(.{0,60}?)(/+|\.+)")


def words_of(text: str) -> list[str]:
    """A word that is no chord is left as it is, for the message."""
    words: list[str] = []
    for word in _WORD.findall(re.sub(r"[-=]>", " ", text)):
        # "A minor", "F sharp" and "C7 (b9)" are one chord each, but "C 4" may be four bars of C.
        continues = words and word not in SAME_BAR and re.match(r"[^\W\d]|[(7]|[#b]\d", word)
        if continues and not is_symbol(word) and is_symbol(f"{words[-1]} {word}"):
            words[-1] += f" {word}"
        elif words and f"{words[-1]} {word}".lower() in ("no chord", "n. c."):
            words[-1] = "N.C."
        else:
            words += _split(word)
    return words


def _split(word: str) -> list[str]:
    if word in SAME_BAR:
        return [word]
    if not word.strip("".join(HOLDS)):
        return [*word]
    held = _TRAILING_HOLDS.fullmatch(word)
    # One full stop ends a sentence or an abbreviation; several are beats.
    if held and held[2] != "." and is_symbol(held[1]):
        return [held[1], *held[2]]
    if is_symbol(word.removesuffix(".")):
        return [word.removesuffix(".")]
    if word[0] + word[-1] == "()" and is_symbol(word[1:-1].strip()):
        return [word[1:-1].strip()]
    return _between_hyphens(word)


def _between_hyphens(word: str) -> list[str]:
    """``C-G-Am`` is three chords, and ``D-7-G7-5`` is two."""
    chords: list[str] = []
    for piece in word.removeprefix("-").split("-"):
        if chords and not is_symbol(piece.removesuffix(".")):
            chords[-1] += f"-{piece}"
        else:
            chords.append(piece.removesuffix("."))
    if len(chords) > 1 and any(each.endswith("-") for each in chords):
        raise InputError(
            f"a hyphen in {word[:40]!r} could mean minor or only part two chords; write m for"
            " minor, and a space between chords"
        )
    return chords if any(map(is_symbol, chords)) else [word]
