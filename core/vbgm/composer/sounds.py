"""General MIDI sounds for each genre."""

import numpy as np

from vbgm.cue.parts import CLAP, CRASH, RIDE, SNARE

# Programs count from 0. Every pitched choice has a clear attack but for the strings, which pad.
_PROGRAMS: dict[str, dict[str, tuple[int, ...]]] = {
    "pop": {
        "bass": (33,),
        "piano": (0, 4),
        "guitar": (25, 27),
        "strings": (48, 49),
        "lead": (11, 73, 0),
    },
    "rock": {
        "bass": (33, 34),
        "piano": (0, 17),
        "guitar": (29, 27),
        "strings": (48,),
        "lead": (29, 27),
    },
    "metal": {"bass": (34,), "piano": (0, 18), "guitar": (30,), "strings": (48,), "lead": (29,)},
    "country": {
        "bass": (32,),
        "piano": (0,),
        "guitar": (25,),
        "strings": (48,),
        "lead": (22, 26, 110),
    },
    "dance": {
        "bass": (38, 39),
        "piano": (1, 90),
        "guitar": (27, 28),
        "strings": (50,),
        "lead": (80, 81),
    },
    "electronic": {
        "bass": (38, 39),
        "piano": (5, 4),
        "guitar": (27,),
        "strings": (89, 50),
        "lead": (80, 82),
    },
    "rnb": {"bass": (33,), "piano": (4, 5), "guitar": (27, 26), "strings": (49,), "lead": (65, 11)},
    "jazz": {
        "bass": (32,),
        "piano": (0, 4),
        "guitar": (26,),
        "strings": (49,),
        "lead": (11, 66, 59),
    },
}
_PLAIN_GENRE = "pop"
# General MIDI's nearest to pulses of a half, a quarter and an eighth, and to the triangle.
_CHIP_PROGRAMS = {"p1": (80, 81), "p2": (80, 81, 84), "tr": (38,)}

# What the drummer adds to the kick on a cut, and the cymbal that goes on top for a major hit.
_ACCENT_DRUMS = {
    "jazz": (SNARE, RIDE),
    "dance": (CLAP, CRASH),
    "electronic": (CLAP, CRASH),
    "rnb": (CLAP, CRASH),
}


def choose_program(genre: str, part: str, rng: np.random.Generator) -> int:
    """A program that suits a part in a genre. Drums play the standard kit, 0."""
    programs = _PROGRAMS.get(genre, _PROGRAMS[_PLAIN_GENRE]) | _CHIP_PROGRAMS
    return int(rng.choice(programs.get(part, (0,))))


def accent_drums(genre: str) -> tuple[int, int]:
    """The drum for an ordinary cut, and the cymbal for a major hit."""
    return _ACCENT_DRUMS.get(genre, (SNARE, CRASH))
