"""The arrays that the stages compute in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def reuse_freed_memory() -> None:
    """Spare arrays of up to 16 MB their page faults, which take a third of a tempo search's time.

    glibc gives back to the system any freed block that is larger than all it has freed before.
    """
    np.empty(2**24, np.uint8)
