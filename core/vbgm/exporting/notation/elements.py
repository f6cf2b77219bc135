"""Small pieces of MusicXML."""

from xml.etree.ElementTree import Element, SubElement

from vbgm.exporting.notation.spelling import names_in
from vbgm.music.chords import Chord
from vbgm.music.harmony import Key

SMALL_POINTS = 8
_BLANK = "\N{NO-BREAK SPACE}"
# Each quality's kind, and the degrees that it adds or alters: (type, degree, semitones).
_KINDS: dict[str, tuple[str, tuple[tuple[str, int, int], ...]]] = {
    "": ("major", ()),
    "m": ("minor", ()),
    "7": ("dominant", ()),
    "maj7": ("major-seventh", ()),
    "m7": ("minor-seventh", ()),
    "sus4": ("suspended-fourth", ()),
    "sus2": ("suspended-second", ()),
    "dim": ("diminished", ()),
    "m7b5": ("half-diminished", ()),
    "aug": ("augmented", ()),
    "dim7": ("diminished-seventh", ()),
    "7sus4": ("suspended-fourth", (("add", 7, 0),)),
    "6": ("major-sixth", ()),
    "m6": ("minor-sixth", ()),
    "mmaj7": ("major-minor", ()),
    "add9": ("major", (("add", 9, 0),)),
    "madd9": ("minor", (("add", 9, 0),)),
    "9": ("dominant-ninth", ()),
    "maj9": ("major-ninth", ()),
    "m9": ("minor-ninth", ()),
    "69": ("major-sixth", (("add", 9, 0),)),
    "7b9": ("dominant", (("add", 9, -1),)),
    "7#9": ("dominant", (("add", 9, 1),)),
    "7b5": ("dominant", (("alter", 5, -1),)),
    "7#5": ("dominant", (("alter", 5, 1),)),
    "11": ("dominant-11th", ()),
    "m11": ("minor-11th", ()),
    "13": ("dominant-13th", ()),
    "5": ("power", ()),
}


def add(parent: Element, path: str, text: object = None, **attributes: object) -> Element:
    """New elements down a path, of which the last gets the text and attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = None if text is None else str(text)
    parent.attrib = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    return parent


def add_all(parent: Element, path: str, **children: object) -> Element:
    """A new element with a child for each keyword."""
    holder = add(parent, path)
    for tag, text in children.items():
        add(holder, tag.replace("_", "-"), text)
    return holder


def direction(
    path: str, text: object = None, placement: str = "above", **attributes: object
) -> Element:
    """A mark above or below a staff."""
    mark = Element("direction", placement=placement)
    add(mark, f"direction-type/{path}", text, **attributes)
    return mark


def small_text(text: str) -> Element:
    """Words above a staff."""
    return direction("words", text, font_size=SMALL_POINTS)


def tempo(bpm: float, printed_bpm: float | None, *, compound: bool) -> Element:
    """A tempo that is played, and a metronome mark if one is to be printed."""
    # MuseScore 3 prints a number of its own for a tempo that has no text.
    mark = direction("words", _BLANK) if printed_bpm is None else direction("metronome")
    if printed_bpm is not None:
        add(mark[0][0], "beat-unit", "quarter")
        if compound:
            add(mark[0][0], "beat-unit-dot")
        add(mark[0][0], "per-minute", round(printed_bpm / (1.5 if compound else 1)))
    add(mark, "sound", tempo=round(bpm, 4))
    return mark


def chord_symbol(chord: Chord, key: Key) -> Element:
    """The symbol of a home-key chord."""
    symbol, moved = Element("harmony"), chord.moved(key.semitones_from_home)
    root, bass = (names_in(chord, key)[pitch_class] for pitch_class in (moved.root, moved.bass))
    kind, degrees = _KINDS[chord.quality]
    add_all(symbol, "root", root_step=root.step, root_alter=root.alter)
    # The text is what is printed for the kind; programs print the degrees after it.
    plain = next(quality for quality, each in _KINDS.items() if each == (kind, ()))
    add(symbol, "kind", kind).set("text", chord.quality if chord.quality == "7sus4" else plain)
    if bass != root:
        add_all(symbol, "bass", bass_step=bass.step, bass_alter=bass.alter)
    for change, degree, semitones in degrees:
        added = add_all(
            symbol, "degree", degree_value=degree, degree_alter=semitones, degree_type=change
        )
        if chord.quality == "7sus4":
            added.set("print-object", "no")
    return symbol


def plain_text(text: str) -> str:
    """A user's text on one line, without the control characters that XML cannot hold."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
