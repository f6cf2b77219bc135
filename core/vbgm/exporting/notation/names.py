"""What a staff is called."""

from collections.abc import Sequence

from vbgm.cue.parts import CHIP_ROLES, title_of
from vbgm.cue.score import Track
from vbgm.styles.sounds import SOUNDS

# By a part's name, or by the last word of a sound's.
_SHORT = {
    "lead": "Ld.",
    "strings": "Str.",
    "guitar": "Gtr.",
    "piano": "Pno.",
    "bass": "Bs.",
    "drums": "Dr.",
    "section": "Str.",
    "pizzicato": "Pizz.",
    "pad": "Pad",
    "organ": "Org.",
    "vibraphone": "Vib.",
    "marimba": "Mar.",
    "box": "M. box",
    "harp": "Hp.",
    "flute": "Fl.",
    "horn": "Hn.",
}


def staff_name(track: Track) -> str:
    """The instrument that plays, and its part where that does not go without saying."""
    title, part = SOUNDS[track.sound].title, track.name
    if {part, part.removesuffix("s")} & {*title.lower().split()}:
        return title
    return f"{title} ({title_of(part) if part in CHIP_ROLES else part})"


def short_name(track: Track, band: Sequence[Track]) -> str:
    """The instrument's, with its part's where another staff has that instrument too."""
    own, part = _short_instrument(track), _SHORT.get(track.name, title_of(track.name))
    shared = sum(_short_instrument(other) == own for other in band) > 1
    return f"{part} {own}" if shared and own != part else own


def _short_instrument(track: Track) -> str:
    """A part that changes instrument goes by its own name."""
    word = None if track.sound_changes else track.sound.rpartition("-")[2]
    return _SHORT.get(word or "") or _SHORT.get(track.name, title_of(track.name))
