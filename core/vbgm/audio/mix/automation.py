"""What moves on a channel while it plays: its gain, and a low-pass filter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE, STEP_SAMPLES, between_steps
from vbgm.audio.plan import Channel, Curve
from vbgm.media.sound import Samples
from vbgm.music.notes import OPEN_FILTER
from vbgm.styles.style import Equaliser
from vbgm.support.arrays import Floats

# A controller glides to each new value over this long, so that its steps are not heard.
GLIDE_SECONDS = 0.06
# A sweep fades from one fixed low-pass to the next, so it needs no memory from block to block.
# These are their corners in hertz, by the brightness at which each is heard alone.
_CORNERS_HZ = {20: 700, 35: 1900, 50: 5200}
_FILTERS: list[Equaliser] = [((0.7 * hz, 0), (8 * hz, -40)) for hz in _CORNERS_HZ.values()]


class Moves(NamedTuple):
    """The values at each step of a block. One that does not act there is empty."""

    gains: Floats
    brightness: Floats


def moves_of(channel: Channel, blocks: Sequence[range]) -> Iterator[Moves]:
    """For each block. The gains are expression, the fader and the side-chain together."""
    seconds, expression = _glides(channel.expression, 127)
    # General MIDI squares the value.
    swells, sweeps = (seconds, (expression / 127) ** 2), _glides(channel.brightness, OPEN_FILTER)
    faders = [np.transpose(each or [(0, 0)]) for each in (channel.fader_db, channel.side_chain_db)]
    for block in blocks:
        steps = np.arange(block.start, block.stop + 1, STEP_SAMPLES) / SAMPLE_RATE
        decibels = sum(np.interp(steps, *corners) for corners in faders)
        gains = np.interp(steps, *swells) * 10 ** (decibels / 20)
        brightness = np.interp(steps, *sweeps)
        yield Moves(
            gains[:0] if (gains == 1).all() else gains,
            brightness[:0] if (brightness >= OPEN_FILTER).all() else brightness,
        )


def moved(sound: Samples, moves: Moves) -> Iterator[tuple[Samples, Equaliser]]:
    """A block's sound at its gains, in shares that each go through a filter. It changes `sound`."""
    if len(moves.gains):
        sound *= between_steps(moves.gains)
    if not len(moves.brightness):
        yield sound, ()
        return
    values = [*_CORNERS_HZ, OPEN_FILTER]
    for low_pass, only in zip([*_FILTERS, ()], np.eye(len(values)), strict=True):
        if (shares := np.interp(moves.brightness, values, only)).any():
            yield sound * between_steps(shares), low_pass


def _glides(curve: Curve, usual: int) -> tuple[Floats, Floats]:
    """The corners of a line that reaches each of a controller's values on time."""
    seconds, values = np.array([(-1, usual), *(curve or [(0, usual)])], float).T
    leaving = np.maximum(seconds[1:] - GLIDE_SECONDS, seconds[:-1])
    corners = np.column_stack([leaving, seconds[1:]]).ravel()
    return corners, np.column_stack([values[:-1], values[1:]]).ravel()
