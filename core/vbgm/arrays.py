"""The array type that the stages compute in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
