"""Where each part sits in the mix, and how the closing chord dies away."""

from dataclasses import dataclass

from vbgm.arrays import Floats

# The closing chord has fallen this far by the cue's end.
RING_OUT_DB = -66.0


@dataclass(frozen=True)
class Seat:
    """A part's place in the mix."""

    level_db: float
    """Of one of its notes. Parts that play chords are set lower for it."""
    pan: float
    """-1 is left and 1 is right."""
    room: float
    """How much of it goes to the reverb, 0 to 1."""


_SEATS = {
    "drums": Seat(-1.0, 0.0, 0.12),
    "bass": Seat(-2.0, 0.0, 0.02),
    "piano": Seat(-5.5, -0.3, 0.25),
    "guitar": Seat(-7.0, 0.35, 0.2),
    "strings": Seat(-11.0, -0.12, 0.4),
    "lead": Seat(-2.0, 0.1, 0.3),
    # For General MIDI, whose synthesiser leads are loud. The chip has a mixer of its own.
    "no": Seat(-3.0, 0.0, 0.0),
    "tr": Seat(-1.0, 0.0, 0.0),
    "p2": Seat(-14.0, 0.0, 0.0),
    "p1": Seat(-8.0, 0.0, 0.0),
}


def seat_of(part: str) -> Seat:
    """A part's seat; one that is not known sits in the middle."""
    return _SEATS.get(part, Seat(-4.0, 0.0, 0.2))


def ring_out_gain(share: Floats) -> Floats:
    """The gain of the closing chord, from 0 at its attack to 1 at the cue's end.

    Sampled instruments sustain while they are held. This lets them decay as struck ones do.
    """
    gain: Floats = 10 ** (RING_OUT_DB / 20 * share.clip(0, 1) ** 2.2)
    return gain
