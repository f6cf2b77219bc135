"""The General MIDI kit on a five-line staff."""

from typing import NamedTuple


class Drum(NamedTuple):
    """A drum's name, its place as if under a treble clef, and its MusicXML notehead."""

    name: str
    place: str
    head: str = "normal"


FEET = frozenset({35, 36, 44})
# What a drummer knows by its place alone.
KIT = {
    35: Drum("Low bass drum", "E4"),
    36: Drum("Bass drum", "F4"),
    37: Drum("Side stick", "C5", "x"),
    38: Drum("Snare", "C5"),
    40: Drum("Electric snare", "C5"),
    41: Drum("Low floor tom", "G4"),
    42: Drum("Closed hi-hat", "G5", "x"),
    43: Drum("High floor tom", "A4"),
    44: Drum("Pedal hi-hat", "D4", "x"),
    45: Drum("Low tom", "B4"),
    46: Drum("Open hi-hat", "G5", "circle-x"),
    47: Drum("Low-mid tom", "D5"),
    48: Drum("High-mid tom", "E5"),
    49: Drum("Crash", "A5", "x"),
    50: Drum("High tom", "F5"),
    51: Drum("Ride", "F5", "x"),
    53: Drum("Ride bell", "F5", "diamond"),
    57: Drum("Second crash", "B5", "x"),
}
# These have no agreed place, so the page names each where it first plays.
_EXTRAS = {
    39: Drum("Clap", "D5", "x"),
    52: Drum("China", "B5", "circle-x"),
    54: Drum("Tambourine", "B4", "diamond"),
    55: Drum("Splash", "A5", "diamond"),
    56: Drum("Cowbell", "E5", "triangle"),
    58: Drum("Vibraslap", "G4", "diamond"),
    59: Drum("Second ride", "E5", "x"),
    60: Drum("High bongo", "E5", "diamond"),
    61: Drum("Low bongo", "D5", "diamond"),
    62: Drum("Muted conga", "B4", "x"),
    63: Drum("High conga", "B4", "triangle"),
    64: Drum("Low conga", "A4", "triangle"),
    65: Drum("High timbale", "D5", "inverted triangle"),
    66: Drum("Low timbale", "B4", "inverted triangle"),
    67: Drum("High agogo", "G5", "inverted triangle"),
    68: Drum("Low agogo", "F5", "inverted triangle"),
    69: Drum("Cabasa", "A4", "x"),
    70: Drum("Maracas", "G5", "triangle"),
    71: Drum("Short whistle", "B5", "triangle"),
    72: Drum("Long whistle", "B5", "diamond"),
    73: Drum("Short guiro", "G4", "x"),
    74: Drum("Long guiro", "G4", "circle-x"),
    75: Drum("Claves", "F5", "triangle"),
    76: Drum("High wood block", "D5", "triangle"),
    77: Drum("Low wood block", "C5", "triangle"),
    78: Drum("Muted cuica", "A4", "inverted triangle"),
    79: Drum("Open cuica", "A4", "diamond"),
    80: Drum("Muted triangle", "A5", "inverted triangle"),
    81: Drum("Open triangle", "A5", "triangle"),
}


def drum_of(pitch: int) -> Drum:
    """How a MIDI drum is written."""
    return KIT.get(pitch) or _EXTRAS.get(pitch) or Drum(f"Drum {pitch}", "G4", "triangle")
