"""What the names of parts mean to the stages, which must agree on them without a model."""

# The NES's voices (two pulses, triangle, noise), and the member of a band that each stands for.
CHIP_ROLES = {"p1": "lead", "p2": "piano", "tr": "bass", "no": "drums"}

# General MIDI's numbers for the drums that more than one stage names.
KICK, SNARE, CLAP, TIGHT_SNARE = 36, 38, 39, 40
CLOSED_HAT, OPEN_HAT, CRASH, RIDE = 42, 46, 49, 51
# Those that the noise voice imitates.
NOISE_DRUMS = (KICK, SNARE, TIGHT_SNARE, CLOSED_HAT, OPEN_HAT, CRASH)


def role_of(part: str) -> str:
    """The band's part whose job this one does."""
    return CHIP_ROLES.get(part, part)


def title_of(part: str) -> str:
    """A part's name as a track or a staff shows it."""
    return part.upper() if part in CHIP_ROLES else part.capitalize()
