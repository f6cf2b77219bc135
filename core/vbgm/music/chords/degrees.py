"""A chord's notes as degrees above its root, such as ``b3`` or ``#11``, and their usual name."""

from collections.abc import Iterable

from vbgm.music.harmony import MAJOR_SCALE

Degrees = tuple[str, ...]
"""The root, the third or what takes its place, the fifth, the seventh or sixth, then the rest."""

THIRDS, FIFTHS = ("3", "b3", "4", "2"), ("5", "#5", "b5")
SEVENTHS = ("b7", "7", "bb7")
ALTERED = frozenset(("1", "3", "#5", "b7", "b9", "#9", "#11"))
_EXTENSIONS = ("b9", "9", "#9", "11", "#11", "b13", "13")
# What a name may start with, and the degrees that this says, but for the root and a perfect fifth.
# Players leave out the extensions below the one that is named, and so do these.
_STEMS = {
    "": "3",
    "m": "b3",
    "7": "3 b7",
    "maj7": "3 7",
    "m7": "b3 b7",
    "mmaj7": "b3 7",
    "6": "3 6",
    "m6": "b3 6",
    "dim": "b3 b5",
    "aug": "3 #5",
    "dim7": "b3 b5 bb7",
    "69": "3 6 9",
    "m69": "b3 6 9",
    "9": "3 b7 9",
    "maj9": "3 7 9",
    "m9": "b3 b7 9",
    "mmaj9": "b3 7 9",
    "13": "3 b7 13",
    "maj13": "3 7 13",
    "m13": "b3 b7 13",
    "maj11": "3 7 11",
    "m11": "b3 b7 11",
}


def number_of(degree: str) -> int:
    """9, for ``b9``."""
    return int(degree.lstrip("#b"))


def sharps_in(degree: str) -> int:
    """How far it is from the major scale's note, in semitones."""
    return degree.count("#") - degree.count("b")


def semitones_of(degree: str) -> int:
    """Above the root, within an octave."""
    return (MAJOR_SCALE[(number_of(degree) - 1) % 7] + sharps_in(degree)) % 12


def in_order(degrees: Iterable[str]) -> Degrees:
    """The order that `Degrees` promises."""
    have = set(degrees)
    slots = ((*THIRDS, "11"), FIFTHS, (*SEVENTHS, "6", "b6"))
    firsts = [each for slot in slots for each in [d for d in slot if d in have][:1]]
    rest = (each for each in (*FIFTHS, "b6", *_EXTENSIONS) if each in have)
    return tuple(dict.fromkeys(["1", *firsts, *rest]))


def name_of(degrees: Degrees) -> str:
    """The one spelling of a quality that plans and cue files hold, such as ``m7b5``."""
    have = set(degrees)
    if have == {"1", "5"}:
        return "5"
    if have == ALTERED:
        return "7alt"
    thirdless = not have & {"3", "b3"}
    if thirdless and {"b7", "11"} <= have and have & {"9", "b9", "#9"} and not have & {"2", "4"}:
        stem, said = "11", {"b7", "9", "11"}
    else:
        # A suspension is named after the major chord whose third it replaces.
        fitting = [
            s for s in _STEMS if {*_STEMS[s].split()} <= have | ({"3"} if thirdless else have)
        ]
        stem = max(fitting, key=lambda each: len(_STEMS[each].split()))
        said = {*_STEMS[stem].split()}
    rest = sorted(have - said - {"1", "5"}, key=lambda d: (number_of(d), sharps_in(d)))
    name = "".join(
        [
            stem,
            *(f"sus{each}" for each in rest if each in ("2", "4")),
            *(each for each in rest if sharps_in(each)),
            *(f"add{each}" for each in rest if each in ("9", "11", "13")),
            "no3" * (stem != "11" and not have & {*THIRDS}),
            "no5" * (not have & {*FIFTHS}),
        ]
    )
    # Straight after a root, an accidental would be read as the root's own.
    return f"({name})" if name.startswith(("b", "#")) else name
