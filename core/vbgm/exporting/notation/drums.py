"""The General MIDI kit on a five-line staff."""

from typing import NamedTuple


class WrittenDrum(NamedTuple):
    """A drum's name, its place as if under a treble clef, and its MusicXML notehead."""

    name: str
    place: str
    head: str = "normal"


FEET = frozenset({35, 36, 44})
# What a drummer knows by its place alone.
KIT = {
    35: WrittenDrum("Low bass drum", "E4"),
    36: WrittenDrum("Bass drum", "F4"),
    37: WrittenDrum("Side stick", "C5", "x"),
    38: WrittenDrum("Snare", "C5"),
    40: WrittenDrum("Electric snare", "C5"),
    41: WrittenDrum("Low floor tom", "G4"),
    42: WrittenDrum("Closed hi-hat", "G5", "x"),
    43: WrittenDrum("High floor tom", "A4"),
    44: WrittenDrum("Pedal hi-hat", "D4", "x"),
    45: WrittenDrum("Low tom", "B4"),
    46: WrittenDrum("Open hi-hat", "G5", "circle-x"),
    47: WrittenDrum("Low-mid tom", "D5"),
    48: WrittenDrum("High-mid tom", "E5"),
    49: WrittenDrum("Crash", "A5", "x"),
    50: WrittenDrum("High tom", "F5"),
    51: WrittenDrum("Ride", "F5", "x"),
    53: WrittenDrum("Ride bell", "F5", "diamond"),
    57: WrittenDrum("Second crash", "B5", "x"),
}
# These have no agreed place, so the page names each where it first plays.
_EXTRAS = {
    39: WrittenDrum("Clap", "D5", "x"),
    52: WrittenDrum("China", "B5", "circle-x"),
    54: WrittenDrum("Tambourine", "B4", "diamond"),
    55: WrittenDrum("Splash", "A5", "diamond"),
    56: WrittenDrum("Cowbell", "E5", "triangle"),
    58: WrittenDrum("Vibraslap", "G4", "diamond"),
    59: WrittenDrum("Second ride", "E5", "x"),
    60: WrittenDrum("High bongo", "E5", "diamond"),
    61: WrittenDrum("Low bongo", "D5", "diamond"),
    62: WrittenDrum("Muted conga", "B4", "x"),
    63: WrittenDrum("High conga", "B4", "triangle"),
    64: WrittenDrum("Low conga", "A4", "triangle"),
    65: WrittenDrum("High timbale", "D5", "inverted triangle"),
    66: WrittenDrum("Low timbale", "B4", "inverted triangle"),
    67: WrittenDrum("High agogo", "G5", "inverted triangle"),
    68: WrittenDrum("Low agogo", "F5", "inverted triangle"),
    69: WrittenDrum("Cabasa", "A4", "x"),
    70: WrittenDrum("Maracas", "G5", "triangle"),
    71: WrittenDrum("Short whistle", "B5", "triangle"),
    72: WrittenDrum("Long whistle", "B5", "diamond"),
    73: WrittenDrum("Short guiro", "G4", "x"),
    74: WrittenDrum("Long guiro", "G4", "circle-x"),
    75: WrittenDrum("Claves", "F5", "triangle"),
    76: WrittenDrum("High wood block", "D5", "triangle"),
    77: WrittenDrum("Low wood block", "C5", "triangle"),
    78: WrittenDrum("Muted cuica", "A4", "inverted triangle"),
    79: WrittenDrum("Open cuica", "A4", "diamond"),
    80: WrittenDrum("Muted triangle", "A5", "inverted triangle"),
    81: WrittenDrum("Open triangle", "A5", "triangle"),
}


def drum_of(pitch: int) -> WrittenDrum:
    """How a MIDI drum is written."""
    return KIT.get(pitch) or _EXTRAS.get(pitch) or WrittenDrum(f"Drum {pitch}", "G4", "triangle")
