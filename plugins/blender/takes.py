"""The files of a take: ``NAME.cue.json``, ``NAME.wav`` and ``NAME.stem-PART.wav``."""

import glob
import re
from pathlib import Path

MIX, CUE = ".wav", ".cue.json"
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
    return audio.parent / f"{audio.name.removesuffix(suffix_of(audio))}{CUE}"


def audio_of(cue: Path) -> dict[str, Path]:
    """The mix and stems that are beside a cue, by their suffixes."""
    name = cue.name.removesuffix(CUE)
    found = {path.name[len(name) :]: path for path in cue.parent.glob(f"{glob.escape(name)}.*")}
    return {suffix: path for suffix, path in sorted(found.items()) if _AUDIO.fullmatch(suffix)}


def number_of(cue: Path) -> int:
    """The take's number, which is in its files' names from the second on."""
    found = re.search(r"\.take(\d+)$", cue.name.removesuffix(CUE))
    return int(found[1]) if found else 1
