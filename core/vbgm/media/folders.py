"""Finding files in a user's folders."""

import os
from collections.abc import Collection
from pathlib import Path

from vbgm.support.errors import InputError

VIDEO_SUFFIXES = (
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogg", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
)


def files_under(folder: Path, suffixes: Collection[str], *, hidden: bool = False) -> list[Path]:
    """In order, at any depth and in any letter case.

    Names that start with a dot are passed over unless `hidden`, which songs need: ".38 Special".
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found, endings = [], tuple(suffixes)
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if hidden or name[0] != ".")
        parent = Path(root)
        shown = sorted(name for name in names if hidden or name[0] != ".")
        found += [parent / name for name in shown if name.lower().endswith(endings)]
    return found
