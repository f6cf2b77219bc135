"""The arrays that the stages compute in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def reuse_freed_memory() -> None:
    """Spare arrays of up to 32 MB their page faults, which take a third of a tempo search's time.

    glibc gives back to the system any freed block that is larger than all it has freed before. It
    follows that rule up to 32 MiB.
    """
    np.empty(32_000_000, np.uint8)
