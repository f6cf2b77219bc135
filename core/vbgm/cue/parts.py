"""What the names of parts mean to the stages, which must agree on them without a model."""

from collections.abc import Collection

# The NES's voices (two pulses, triangle, noise), and the member of a band that each stands for.
CHIP_ROLES = {"p1": "lead", "p2": "piano", "tr": "bass", "no": "drums"}
PART_NAMES = ("drums", "bass", "piano", "guitar", "strings", "lead", *CHIP_ROLES)
# Who takes the tune, and the bass line, when its own instrument is not there.
_STAND_INS = {"lead": ("piano", "guitar", "strings"), "bass": ("piano", "strings", "guitar")}

# General MIDI's numbers for the drums that more than one stage names.
KICK, SNARE, TIGHT_SNARE = 36, 38, 40
CLOSED_HAT, OPEN_HAT, CRASH = 42, 46, 49
# Those that the noise voice imitates.
NOISE_DRUMS = (KICK, SNARE, TIGHT_SNARE, CLOSED_HAT, OPEN_HAT, CRASH)


def is_chip(parts: Collection[str]) -> bool:
    """Whether these parts are the NES's voices."""
    return all(name in CHIP_ROLES for name in parts)


def role_of(part: str) -> str:
    """The band's part whose job this one does."""
    return CHIP_ROLES.get(part, part)


def gives_harmony(part: str) -> bool:
    """Whether a part tells the ear which chord it is: the bass, or one that plays chords."""
    return role_of(part) not in ("drums", "lead")


def plays_chords(part: str) -> bool:
    """Whether a part's job is the harmony between the bass and the tune."""
    return gives_harmony(part) and role_of(part) != "bass"


def casting(instruments: Collection[str]) -> dict[str, str]:
    """Which instrument plays each of the model's parts, so that any of them make whole music."""
    cast = {name: name for name in instruments}
    for role, stand_ins in _STAND_INS.items():
        if player := next((name for name in (role, *stand_ins) if name in instruments), None):
            cast[role] = player
    return cast


def title_of(part: str) -> str:
    """A part's name as a track or a staff shows it."""
    return part.upper() if part in CHIP_ROLES else part.capitalize()
