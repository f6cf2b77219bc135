"""The files of a take: ``NAME.cue.json``, ``NAME.wav`` and ``NAME.stem-PART.wav``."""

import re
from pathlib import Path

MIX = ".wav"
_AUDIO = re.compile(r"(?:\.stem-([\w-]+))?\.wav$")


def destination(blend_file: str) -> tuple[Path, str]:
    """The folder and name for new takes. Blender empties its temporary folder, so never that."""
    if not blend_file:
        return Path.home() / "Music" / "vbgm", "untitled-music"
    return Path(blend_file).parent, f"{Path(blend_file).stem}-music"


def suffix_of(audio: Path) -> str:
    """What follows the take's name, as in the helper's list of files."""
    found = _AUDIO.search(audio.name)
    return found[0] if found else audio.suffix


def part_of(suffix: str) -> str | None:
    """The part that a stem holds; None for any other file."""
    found = _AUDIO.fullmatch(suffix)
    return found[1] if found else None


def cue_of(audio: Path) -> Path:
    """Where the cue that this mix or stem was rendered from would be."""
    return audio.parent / f"{audio.name.removesuffix(suffix_of(audio))}.cue.json"
