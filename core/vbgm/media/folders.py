"""Finding files in a user's folders."""

import os
from collections.abc import Collection
from pathlib import Path

from vbgm.errors import InputError

MIDI_SUFFIXES = (".mid", ".midi")
VIDEO_SUFFIXES = (
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogg", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
)


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """In order, at any depth and in any letter case, but for hidden files and folders."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found, endings = [], tuple(suffixes)
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        parent = Path(root)
        found += [parent / n for n in sorted(names) if n[0] != "." and n.lower().endswith(endings)]
    return found
