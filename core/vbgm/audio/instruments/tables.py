"""The numbers that `vbgm.lab.sounds` fitted to real notes.

The notes were those of the MuseScore General SoundFont (MIT), by S. Christian Collins, after Frank
Wen's Fluid and Michael Cowgill's FluidR3Mono. No audio from it is kept.
"""

from functools import cache
from pathlib import Path

import numpy as np

from vbgm.audio.instruments.tone import Stroke
from vbgm.support.arrays import Floats

FOLDER = Path(__file__).with_name("fitted")
# Tables whose names end in _db have a level for each of these.
VELOCITIES = (36, 75, 114)


@cache
def _tables(name: str) -> dict[str, Floats]:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return {key: stored[key].astype(float) for key in stored}


def measured(name: str, stroke: Stroke) -> dict[str, Floats]:
    """The rows of the nearest pitch that was measured, with levels for the stroke's velocity."""
    tables = _tables(name)
    nearest = np.abs(tables["pitches"] - stroke.pitch).argmin()
    shares = np.array([np.interp(stroke.velocity, VELOCITIES, one) for one in np.eye(3)])
    return {
        key: shares @ table[nearest] if key.endswith("_db") else table[nearest]
        for key, table in tables.items()
    }
