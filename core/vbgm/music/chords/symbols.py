"""One chord symbol, split into its root, quality and bass, under any names for the notes."""

import re
import unicodedata
from typing import NamedTuple

from vbgm.music.chords.qualities import is_quality
from vbgm.music.harmony import pitch_class
from vbgm.support.errors import InputError

NO_CHORD_TEXT = "N.C."
_NO_CHORD = re.compile(r"(?i:n[./]?c\.?|no[ -]chord|tacet)|[Nn]")
# Signs that documents and keyboards have several of, and Cyrillic letters that look like notes.
_SAME_SIGN = {
    "#": "♯",
    "b": "♭",
    "##": "𝄪",
    "bb": "𝄫",
    "^": "Δ∆△▵𝚫",
    "°": "º˚∘○",
    "ø": "Ø∅⌀",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212⁻",
    "/": "\u2044\u2215",
    "|": "│┃¦\u2223𝄀",
    "||": "‖║𝄁𝄂",
    "|:": "𝄆",
    ":|": "𝄇",
    "%": "𝄎",
    "x": "\u00d7",
    "": "\"'\u2018\u2019“”„«»`\ufe0e\ufe0f",
    **dict(zip("ABCEH", "\u0410\u0412\u0421\u0415\u041d", strict=True)),
}
_PLAIN = {ord(sign): plain for plain, signs in _SAME_SIGN.items() for sign in signs}
_ACCIDENTAL = r"##?|bb?|♮|[ -]?(?i:sharp|flat)"
_SYLLABLES = {"do": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}
_LETTER = rf"[A-Ha-h](?:{_ACCIDENTAL})?"
_GERMAN = r"(?i:[A-H]is|[A-G]es|[AE]s)"
_SYLLABLE = rf"(?i:d[oó]|r[eé]|mi|f[aá]|sol|l[aá]|si)(?:{_ACCIDENTAL})?"


class Symbol(NamedTuple):
    """The three parts of a symbol, as text. With no bass, that is empty."""

    root: str
    quality: str
    bass: str = ""

    def __str__(self) -> str:
        return self.root + self.quality + f"/{self.bass}" * bool(self.bass)


def plain_signs(text: str) -> str:
    """Pasted text in the signs that the grammar knows: no superscripts or invisible characters."""
    plain = unicodedata.normalize("NFKC", text.translate(_PLAIN)).translate(_PLAIN)
    return "".join(each for each in plain if unicodedata.category(each) != "Cf")


def is_no_chord(word: str) -> bool:
    """Whether it is ``N.C.``, in any of its spellings."""
    return bool(_NO_CHORD.fullmatch(word))


def split_symbol(word: str, root: str, bass: str) -> Symbol | None:
    """The parts of a word whose root and bass match these patterns, if it is a chord."""
    match = re.fullmatch(rf"((?>{root}))(.*?)(?:/({bass}))?", word)
    return Symbol(*match.groups("")) if match and is_quality(match[2]) else None


def in_letters(word: str) -> Symbol | None:
    """A symbol such as ``F#m7/A`` or ``Fism7/A``, with its notes as they were typed."""
    note = f"{_LETTER}|{_GERMAN}"
    return split_symbol(word, _LETTER, note) or split_symbol(word, _GERMAN, note)


def in_syllables(word: str) -> Symbol | None:
    """A symbol such as ``Lam7/Sol``, with its notes as they were typed."""
    return split_symbol(word, _SYLLABLE, _SYLLABLE)


def is_german(note: str) -> bool:
    """Whether a note's name is like ``Fis`` or ``Es``."""
    return bool(re.fullmatch(_GERMAN, note))


def english(note: str) -> str:
    """A note's name as a capital from A to G, and its sharps or flats."""
    name = re.sub(r"[ -]|♮|\u0301", "", unicodedata.normalize("NFD", note).lower())
    name = name.replace("sharp", "#").replace("flat", "b")
    if is_german(name):
        name = name[0] + ("#" if name.endswith("is") else "b")
    letter = name[:1] + name[1:].rstrip("#b")
    return _SYLLABLES.get(letter, letter.upper().replace("H", "B")) + name[len(letter) :]


def pitch_class_of(name: str) -> int:
    """Of a name that is `english`."""
    return (pitch_class(name[0]) + name.count("#") - name.count("b")) % 12


def unknown_chord(word: str) -> InputError:
    """The error for a word that is no chord."""
    return InputError(f"unknown chord {word[:40]!r}; write it like C, F#m, Bb7, Dsus4 or C/E")
