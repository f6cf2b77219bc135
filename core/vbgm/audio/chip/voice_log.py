"""What one of the chip's voices is told to do."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.support.arrays import Floats


@dataclass(frozen=True)
class VoiceLog:
    """A voice's settings, each from its time until the next. Before the first, it is silent."""

    seconds: Floats
    pitch: NDArray[np.int64]
    """A MIDI pitch, or for the noise 1 (a rumble) to 16 (a hiss). 0 is silence."""
    volume: NDArray[np.int64]
    """0 to 15. The triangle has no volume of its own."""
    timbre: NDArray[np.int64]
    """A pulse's duty cycle, 0 to 3, or 1 for the noise's short, metallic sequence."""
