"""What earlier runs found, kept in the user's cache folder and never beside their files."""

import hashlib
import os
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

# The analyses of some sixty videos, which are nearly all thumbnails.
MAX_BYTES = 256 * 2**20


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
    path = _file_for(sources)
    with suppress(*unusable), path.open("rb") as file:
        arrays = dict(np.load(file))
        # Its time of writing says when it was last of use.
        with suppress(OSError):
            os.utime(path)
        return arrays
    return {}


def save(arrays: Arrays, *sources: Path) -> None:
    """Keep these, and drop what was used longest ago. A failure to do so only costs time."""
    path = _file_for(sources)
    with suppress(OSError):
        # Thumbnails show the user's footage.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.savez(Path(folder, path.name), allow_pickle=False, **arrays)
            Path(folder, path.name).replace(path)
        entries = [(each.stat(), each) for each in path.parent.glob(f"{'[0-9a-f]' * 24}.npz")]
        total = 0
        for facts, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
            total += facts.st_size
            if total > MAX_BYTES and entry != path:
                entry.unlink()


def _file_for(sources: tuple[Path, ...]) -> Path:
    name = digest(version("vbgm"), *(str(source.resolve()) for source in sources))
    folder = os.environ.get("VBGM_CACHE") or user_cache_path("vbgm", appauthor=False)
    return Path(folder, f"{name}.npz")
