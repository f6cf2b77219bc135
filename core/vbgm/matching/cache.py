"""What earlier searches found, kept in the user's cache folder and never in their library."""

import hashlib
import tempfile
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Arrays = dict[str, NDArray[Any]]


def stamp(path: Path) -> str:
    """It changes when the file does, even if a copy has kept the old time of writing."""
    try:
        facts = path.stat()
    except OSError:
        return ""
    return f"{facts.st_ino:x} {facts.st_size:x} {facts.st_mtime_ns:x} {facts.st_ctime_ns:x}"


def digest(*texts: str) -> str:
    """A short name for some texts."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:24]


def load(*sources: Path) -> Arrays:
    """What was last saved about these files or folders; nothing, if nothing whole was."""
    unusable = (OSError, ValueError, EOFError, zipfile.BadZipFile)
    with suppress(*unusable), np.load(_file_for(sources)) as file:
        return dict(file)
    return {}


def save(arrays: Arrays, *sources: Path) -> None:
    """A cache that cannot be written only costs time."""
    path = _file_for(sources)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.savez(Path(folder, path.name), allow_pickle=False, **arrays)
            Path(folder, path.name).replace(path)


def _file_for(sources: tuple[Path, ...]) -> Path:
    name = digest(version("vbgm"), *(str(source.resolve()) for source in sources))
    return user_cache_path("vbgm", appauthor=False) / f"{name}.npz"
