"""An editor's marker, and the names of its colours."""

import colorsys
from dataclasses import dataclass, field

# Resolve, Avid and OpenTimelineIO have names for some shades too.
_SHADES = {
    "red": (),
    "orange": ("sand", "cocoa"),
    "yellow": ("lemon", "gold"),
    "green": ("mint", "forest"),
    "cyan": ("sky",),
    "blue": ("denim",),
    "purple": ("lavender", "violet"),
    "pink": ("magenta", "fuchsia", "rose"),
    "white": ("cream",),
    "grey": ("gray",),
    "black": (),
}
COLOURS = {name: colour for colour, shades in _SHADES.items() for name in (colour, *shades)}
"""The colour that each name is a shade of."""
MARKER_CHOICES = ("all", "none", *COLOURS)
# The hue in degrees at which each colour ends, set by Premiere's and Kdenlive's own palettes.
_HUES = {18: "red", 42: "orange", 68: "yellow", 165: "green", 195: "cyan", 255: "blue"}
_HUES |= {305: "purple", 340: "pink", 360: "red"}


@dataclass(frozen=True)
class Marker:
    """A moment, or with an end a region, in seconds from the picture's first frame."""

    seconds: float
    name: str = ""
    end_seconds: float | None = None
    kind: str | None = None
    """A kind of hit, or ``scene``, where the file states it apart from the name."""
    colour: str = field(default="", compare=False)
    """In small letters. Empty if the file gives it none."""
    note: str = field(default="", compare=False)
    """What a timeline holds beside its name."""


def colour_name(red: float, green: float, blue: float) -> str:
    """What an editor would call a colour whose parts are from 0 to 1."""
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if saturation < 0.15 or value < 0.15:
        return "white" if value > 0.8 else "grey" if value > 0.25 else "black"
    return next(name for end, name in _HUES.items() if 360 * hue <= end)
