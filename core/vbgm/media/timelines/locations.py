"""Paths and URLs as timelines write them, on any system."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

_URL = re.compile(r"(?i)file:(?://localhost|//(?=/|[a-z](?::|%3a)))?(.*)", re.S)
_DRIVE = re.compile(r"(?i)/?([a-z]:/.*)", re.S)
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]+://")
_FILE_NAME = re.compile(r".*[^\s.]\.[A-Za-z]\w{1,4}")


def spellings(location: str) -> list[str]:
    """The paths that a location may mean, with forward slashes. Not every URL is encoded."""
    url = _URL.fullmatch(location)
    texts = (unquote(url[1], errors="surrogateescape"), url[1]) if url else (location,)
    slashed = (text.replace("\\", "/") for text in (*texts, unquote(texts[-1])))
    return list(dict.fromkeys(m[1] if (m := _DRIVE.fullmatch(each)) else each for each in slashed))


def is_file_name(name: str) -> bool:
    """Of a clip with no location, only the name tells a file that is offline from a title."""
    return bool(_FILE_NAME.fullmatch(name))


def is_relative(location: str) -> bool:
    """Whether it depends on the folder that the timeline is in."""
    path = spellings(location)[0]
    return bool(path) and not (path[0] == "/" or _DRIVE.fullmatch(path) or _SCHEME.match(path))


def local_file(location: str, folder: Path) -> Path | None:
    """The ordinary file that lies where a location says.

    No other computer is asked, unless the timeline itself is on it, and a pipe or a device is
    never taken for a file.
    """
    for spelling in spellings(location):
        path = folder / spelling
        elsewhere = spelling.startswith("//") and path.anchor != folder.anchor
        if not (elsewhere or _SCHEME.match(spelling)) and is_ordinary_file(path):
            return path
    return None


def is_ordinary_file(path: Path) -> bool:
    """The system's own files, which may never finish being read, claim to be empty."""
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113 (it never raises)
