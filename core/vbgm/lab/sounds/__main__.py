"""Refits the acoustic instruments' tables: ``python -m vbgm.lab.sounds [NAME ...]``."""

import argparse
from pathlib import Path

import numpy as np

from vbgm.audio.instruments.tables import FOLDER
from vbgm.lab.sounds.fitting import SOURCES, fit
from vbgm.lab.sounds.recording import SOUNDFONT


def main() -> None:
    """Fit the named tables, or all, and write them into the package."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SOURCES))
    parser.add_argument("--soundfont", type=Path, default=SOUNDFONT)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SOURCES):
        parser.error(f"there is no table named {min(unknown)}")
    # FluidSynth plays silence for a font that it cannot find, which would be fitted and saved.
    if not arguments.soundfont.is_file():
        parser.error(f"there is no SoundFont at {arguments.soundfont}")
    for name in arguments.names or SOURCES:
        tables = fit(SOURCES[name], arguments.soundfont)
        # Half floats are fine enough for all but the tuning.
        small = {key: t.astype("f4" if key == "ratios" else "f2") for key, t in tables.items()}
        np.savez_compressed(FOLDER / f"{name}.npz", allow_pickle=False, **small)
        print(f"{name}: {len(tables['pitches'])} pitches")


if __name__ == "__main__":
    main()
