"""What earlier runs found, kept in the user's cache folder and never beside their files.

A power cut can leave a file of the right length with zeros in it, so every entry has a checksum.
"""

import hashlib
import io
import os
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache as once
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from vbgm.support.files import UNFINISHED_PATTERN, whole_file

Arrays = dict[str, NDArray[Any]]

# For the analyses of some sixty videos, and as much again for seven minutes of sound.
MAX_BYTES = 256 * 2**20
# A camera card keeps times to two seconds, and Windows keeps no time of change. So the file's two
# ends, where its index and last packets are, count as well.
_END_BYTES = 2**16
_SEAL_START = b"vbgm\4\0\0\0"
SEAL_BYTES = len(_SEAL_START) + 4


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


def seal(content: bytes, name: str) -> bytes:
    """What follows a file's content, to show that it is whole and belongs under its name.

    It has the form of a RIFF chunk, and readers of WAV, JPEG and NumPy files all pass over it.
    """
    return _SEAL_START + zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4)


def unsealed(path: Path) -> bytes | None:
    """A file's content. None if it has no `seal`, or has been damaged since it got one."""
    data = path.read_bytes()
    content, ending = data[:-SEAL_BYTES], data[-SEAL_BYTES:]
    return content if ending == seal(content, path.name) else None


def load(*sources: Path | str) -> Arrays:
    """What was last saved about these files, folders or texts; nothing, if nothing whole was."""
    path = _file_for(sources)
    with suppress(OSError):
        if content := unsealed(path):
            _mark_used(path)
            return dict(np.load(io.BytesIO(content)))
    return {}


def save(arrays: Arrays, *sources: Path | str) -> None:
    """Keep these, and drop what was used longest ago. A failure to do so only costs time."""
    _write(_file_for(sources), lambda file: np.savez(file, allow_pickle=False, **arrays))


def mapped(name: str) -> NDArray[Any] | None:
    """The whole array that was kept under a `digest`. It can be read even if it is then dropped."""
    path = _folder() / f"{name}.npy"
    with suppress(OSError):
        if unsealed(path):
            _mark_used(path)
            array: NDArray[Any] = np.load(path, mmap_mode="r")
            return array
    return None


def keep(name: str, array: NDArray[Any]) -> None:
    """Keep an array for `mapped`. These push out only one another, and never what was saved."""
    _write(_folder() / f"{name}.npy", lambda file: np.save(file, array))


def make_room(paths: Iterable[Path], limit_bytes: int, spared: Collection[Path] = ()) -> None:
    """Remove the files that have gone unused for longest, until the rest are within the limit."""
    total, others = 0, []
    for path in paths:
        # Another process may be clearing the same folder.
        with suppress(FileNotFoundError):
            status = path.stat()
            total += status.st_size
            if path in spared:
                _mark_used(path)
            else:
                others.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(others):
        if total <= limit_bytes:
            break
        # Windows cannot remove a file that is being read.
        with suppress(OSError):
            path.unlink()
        total -= size


def _write(path: Path, write: Callable[[BinaryIO], None]) -> None:
    write(memory := io.BytesIO())
    content = memory.getvalue()
    if len(content) + SEAL_BYTES > MAX_BYTES:
        return
    with suppress(OSError):
        # Thumbnails show the user's footage.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(path, private=True) as file:
            file.writelines([content, seal(content, path.name)])
        # A run that was killed as it wrote has left an unfinished file.
        patterns = ("[0-9a-f]" * 24 + path.suffix, UNFINISHED_PATTERN)
        make_room([each for name in patterns for each in path.parent.glob(name)], MAX_BYTES, {path})


def _mark_used(path: Path) -> None:
    """A file's time of writing says when it was last of use."""
    with suppress(OSError):
        os.utime(path)


def _file_for(sources: tuple[Path | str, ...]) -> Path:
    texts = (str(each.resolve()) if isinstance(each, Path) else each for each in sources)
    name = digest(version("vbgm"), *texts)
    return _folder() / f"{name}.npz"


def _folder() -> Path:
    return Path(os.environ.get("VBGM_CACHE") or user_cache_path("vbgm", appauthor=False))
