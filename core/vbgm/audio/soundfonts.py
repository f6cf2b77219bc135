"""Choosing a user's SoundFont, and saying what is wrong when it cannot be played."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from vbgm.support.errors import InputError

_INSTALLING = {
    "darwin": "brew install fluid-synth",
    "win32": "unzip a release from fluidsynth.org, and put its bin folder on the PATH",
}
_INSTALLING_ON_LINUX = {
    "/etc/debian_version": "sudo apt install libfluidsynth3",
    "/etc/fedora-release": "sudo dnf install fluidsynth-libs",
    "/etc/arch-release": "sudo pacman -S fluidsynth",
}


def find_soundfont(asked: Path | None = None) -> Path | None:
    """The font asked for, else ``VBGM_SOUNDFONT``, else None for vbgm's own instruments."""
    if not (named := asked or os.environ.get("VBGM_SOUNDFONT")):
        return None
    path = Path(named)
    _check(path)
    fluidsynth()
    return path


def fluidsynth() -> Any:
    """The pyfluidsynth module, which needs the system's FluidSynth library."""
    try:
        # Where the variable CI is set, the import prints, and would spoil a command's JSON.
        with redirect_stdout(None):
            import fluidsynth
    except (ImportError, OSError) as error:
        commands = (how for sign, how in _INSTALLING_ON_LINUX.items() if Path(sign).exists())
        how = _INSTALLING.get(sys.platform) or next(commands, "install your system's fluidsynth")
        raise InputError(f"a SoundFont needs the FluidSynth library: {how}") from error
    return fluidsynth


def _check(path: Path) -> None:
    try:
        with path.open("rb") as file:
            header = file.read(24)
    except OSError as error:
        raise InputError(f"cannot read the SoundFont {path}: {error.strerror}") from error
    if header[:4] + header[8:16] + header[20:] != b"RIFFsfbkLISTINFO":
        raise InputError(f"{path} is not a SoundFont (.sf2 or .sf3)")
    if int.from_bytes(header[4:8], "little") > path.stat().st_size:
        raise InputError(f"the SoundFont {path} is truncated")
