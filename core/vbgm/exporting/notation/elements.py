"""Small pieces of MusicXML."""

from xml.etree.ElementTree import Element, SubElement

SMALL_POINTS = 8
_BLANK = "\N{NO-BREAK SPACE}"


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


def plain_text(text: str) -> str:
    """A user's text on one line, without the control characters that XML cannot hold."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
