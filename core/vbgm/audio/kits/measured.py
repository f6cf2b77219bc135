"""Real drums, as `vbgm.lab.sounds.kits` measured them in the MuseScore General SoundFont (MIT)."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from vbgm.audio.kits.drum import Drum, Mode, Noise

MEASURED_FILE = Path(__file__).with_name("measured.json")
# Wide bands in the bass, where narrow ones would blur the strike, and quarter octaves above.
BAND_EDGES_HZ = np.concatenate([[30, 90, 160, 240, 330], np.geomspace(440, 19_000, 23)])

# The metals, and the unevenness that gives their noise the lines of the real ones' spectrograms.
METAL_GRAIN_DB = 7.0
_METALS = ("hat", "crash", "ride", "china", "splash", "cymbals", "tambourine")


@cache
def measured_drums() -> dict[str, Drum]:
    """Every measured drum, by name."""
    centres_hz = np.sqrt(BAND_EDGES_HZ[:-1] * BAND_EDGES_HZ[1:]).tolist()
    drums = {}
    for name, entry in json.loads(MEASURED_FILE.read_bytes()).items():
        noises = [
            Noise(
                list(zip(centres_hz, spectrum, strict=True)),
                list(zip(entry["seconds"], envelope, strict=True)),
            )
            for spectrum, envelope in zip(entry["spectra"], entry["envelopes"], strict=True)
        ]
        grain_db = METAL_GRAIN_DB * any(word in name for word in _METALS)
        drums[name] = Drum([Mode(*mode) for mode in entry["modes"]], noises, grain_db)
    return drums
