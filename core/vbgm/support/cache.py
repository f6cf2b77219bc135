"""What earlier runs found, kept in the user's cache folder and never beside their files."""

import hashlib
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache as once
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from vbgm.support.files import whole_file

Arrays = dict[str, NDArray[Any]]

# For the analyses of some sixty videos, and as much again for seven minutes of sound.
MAX_BYTES = 256 * 2**20
# A camera card keeps times to two seconds, and Windows keeps no time of change. So the file's two
# ends, where its index and last packets are, count as well.
_END_BYTES = 2**16
_UNUSABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile)


def stamp(path: Path) -> str:
    """It changes when the file does, even if a copy has kept the old time of writing."""
    try:
        facts = path.stat()
    except OSError:
        return ""
    return f"{facts.st_ino:x} {facts.st_size:x} {facts.st_mtime_ns:x} {facts.st_ctime_ns:x}"


def content_stamp(path: Path) -> str | None:
    """A `stamp` for a video. None for what cannot be read twice, such as a pipe, or at all."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as handle:
                ends = hashlib.sha256(handle.read(_END_BYTES))
                handle.seek(max(path.stat().st_size - _END_BYTES, 0))
                ends.update(handle.read(_END_BYTES))
            return f"{stamp(path)} {ends.hexdigest()}"
    return None


def digest(*texts: str) -> str:
    """A short name for some texts."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:24]


@once
def code_digest(patterns: tuple[str, ...], *versions: str) -> str:
    """It changes with these files under the package's folder, and libraries' versions."""
    paths = sorted(path for pattern in patterns for path in Path(__file__).parents[1].glob(pattern))
    content = hashlib.sha256(b"".join(path.read_bytes() for path in paths))
    return digest(content.hexdigest(), *versions)


def load(*sources: Path) -> Arrays:
    """What was last saved about these files or folders; nothing, if nothing whole was."""
    path = _file_for(sources)
    with suppress(*_UNUSABLE), path.open("rb") as file:
        arrays = dict(np.load(file))
        _mark_used(path)
        return arrays
    return {}


def save(arrays: Arrays, *sources: Path) -> None:
    """Keep these, and drop what was used longest ago. A failure to do so only costs time."""
    _write(_file_for(sources), lambda file: np.savez(file, allow_pickle=False, **arrays))


def mapped(name: str) -> NDArray[Any] | None:
    """The array that was kept under a `digest`. It can be read even if it is then dropped."""
    path = _folder() / f"{name}.npy"
    with suppress(*_UNUSABLE):
        array: NDArray[Any] = np.load(path, mmap_mode="r")
        _mark_used(path)
        return array
    return None


def keep(name: str, array: NDArray[Any]) -> None:
    """Keep an array for `mapped`. These push out only one another, and never what was saved."""
    _write(_folder() / f"{name}.npy", lambda file: np.save(file, array))


def _write(path: Path, write: Callable[[BinaryIO], None]) -> None:
    with suppress(OSError):
        # Thumbnails show the user's footage.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(path) as file:
            write(file)
        entries = [(each.stat(), each) for each in path.parent.glob("[0-9a-f]" * 24 + path.suffix)]
        total = 0
        for facts, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
            total += facts.st_size
            if total > MAX_BYTES and entry != path:
                entry.unlink()


def _mark_used(path: Path) -> None:
    """A file's time of writing says when it was last of use."""
    with suppress(OSError):
        os.utime(path)


def _file_for(sources: tuple[Path, ...]) -> Path:
    name = digest(version("vbgm"), *(str(source.resolve()) for source in sources))
    return _folder() / f"{name}.npz"


def _folder() -> Path:
    return Path(os.environ.get("VBGM_CACHE") or user_cache_path("vbgm", appauthor=False))
