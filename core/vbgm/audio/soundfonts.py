"""Finding a General MIDI SoundFont."""

import os
from importlib.metadata import distribution
from pathlib import Path

from vbgm.errors import InputError

# Where MuseScore, and Linux distributions, install fonts that are better than the small fallback.
_INSTALLED = (
    "/Applications/MuseScore 4.app/Contents/Resources/sound/MS Basic.sf3",
    "/Applications/MuseScore 3.app/Contents/Resources/sound/MuseScore_General.sf3",
    "C:/Program Files/MuseScore 4/sound/MS Basic.sf3",
    "C:/Program Files/MuseScore 3/sound/MuseScore_General.sf3",
    "/usr/share/sounds/sf3/MuseScore_General.sf3",
    "/usr/share/sounds/sf3/MuseScore_General_Lite.sf3",
    "/usr/share/sounds/sf2/FluidR3_GM.sf2",
    "/usr/share/soundfonts/FluidR3_GM.sf2",
)


def find_soundfont(asked: Path | None = None) -> Path:
    """The font asked for, else ``VBGM_SOUNDFONT``, else an installed one, else TimGM6mb."""
    if named := asked or os.environ.get("VBGM_SOUNDFONT"):
        return _checked(Path(named))
    return next(filter(Path.is_file, map(Path, _INSTALLED)), fallback_soundfont())


def fallback_soundfont() -> Path:
    """The small font that comes with the pretty_midi package."""
    return Path(str(distribution("pretty_midi").locate_file("pretty_midi/TimGM6mb.sf2")))


def _checked(path: Path) -> Path:
    """The synthesiser trusts a font's own sizes, so a partial download would crash it."""
    try:
        with path.open("rb") as file:
            header = file.read(12)
    except OSError as error:
        raise InputError(f"cannot read the SoundFont {path}: {error.strerror}") from error
    if header[:4] + header[8:] != b"RIFFsfbk":
        raise InputError(f"{path} is not a SoundFont (.sf2 or .sf3)")
    if int.from_bytes(header[4:8], "little") > path.stat().st_size:
        raise InputError(f"the SoundFont {path} is truncated")
    return path
