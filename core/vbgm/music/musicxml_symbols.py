"""A MusicXML chord symbol, read as a musician would type it."""

from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element

from vbgm.music.chords import NO_CHORD, Chord
from vbgm.music.harmony import Key, pitch_class
from vbgm.support.errors import InputError

_KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "7#5",
    "half-diminished": "m7b5",
    "major-minor": "mmaj7",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
    "pedal": "5",
    "Neapolitan": "",
    "Italian": "7",
    "German": "7",
    "French": "7b5",
    "Tristan": "m7b5",
    # These are not in the standard, but music21 and early MuseScore write them.
    "dominant-seventh": "7",
    "half-diminished-seventh": "m7b5",
    "minor-major": "mmaj7",
    "minor-major-seventh": "mmaj7",
    "augmented-ninth": "9#5",
    "augmented-dominant-ninth": "9#5",
    "augmented-major-seventh": "maj7#5",
    "suspended-fourth-seventh": "7sus4",
    "min": "m",
}


class ChordSymbol(NamedTuple):
    """A symbol such as ``C7(b9)/E``, and its chord."""

    text: str
    chord: Chord
    plainer: str = ""
    """What the chord was read from, if the whole text could not be read."""


def read_symbol(harmony: Element, semitones: int) -> ChordSymbol | None:
    """The symbol at concert pitch. None for what is not one, such as a Roman numeral."""
    kind = harmony.find("kind")
    named = "major" if kind is None else (kind.text or "").strip()
    if named == "none":
        return ChordSymbol(NO_CHORD.quality, NO_CHORD)
    if not (root := _name(harmony, "root", semitones)):
        return None
    bass = _name(harmony, "bass", semitones)
    over = f"/{bass}" if bass and bass != root else ""
    printed = "" if kind is None else "".join(kind.get("text", "").split())[:20]
    # A kind that has no name of its own is read from what is printed for it.
    plain = _KINDS.get(named, printed or "".join(named.split())[:20])
    full = plain
    for degree in harmony.iterfind("degree") if named in _KINDS else ():
        full = _with_degree(full, degree)
    text = root + full + over
    for form in (text, root + plain + over):
        with suppress(InputError):
            return ChordSymbol(text, Chord.parse(form), form * (form != text))
    return ChordSymbol(text, Chord.parse(root + over), root + over)


def _name(harmony: Element, which: str, semitones: int) -> str | None:
    if not (step := harmony.findtext(f"{which}/{which}-step", "").strip()):
        return None
    alter = round(float(harmony.findtext(f"{which}/{which}-alter") or 0))
    return Key((pitch_class(step) + alter + semitones) % 12, False).tonic_name


def _with_degree(quality: str, degree: Element) -> str:
    value, action = int(degree.findtext("degree-value") or 0), degree.findtext("degree-type", "")
    alter = round(float(degree.findtext("degree-alter") or 0))
    if action.strip() == "subtract":
        # A suspension is also written as a second or a fourth with no third.
        if value == 3 and quality[-4:] in ("add2", "add4"):
            return f"{quality[:-4]}sus{quality[-1]}"
        return f"{quality}no{value}"
    if quality.endswith("no3") and value in (2, 4):
        return f"{quality[:-3]}sus{value}"
    base, suspended, rest = quality.partition("sus")
    if value == 7 and base in ("", "m", "aug"):
        # An added seventh is a dominant chord's, unless it is raised.
        seventh = "maj7" if alter > 0 else "7"
        return (f"{seventh}#5" if base == "aug" else base + seventh) + suspended + rest
    if alter:
        # Straight after a root, a flat or a sharp would be read as the root's.
        return f"{quality}({'#' if alter > 0 else 'b'}{value})"
    if suspended and base == "7" and value in (9, 13):
        return f"{value}sus{rest}"
    return f"{quality}9" if value == 9 and quality.endswith("6") else f"{quality}add{value}"
