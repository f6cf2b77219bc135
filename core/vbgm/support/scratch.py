"""Working folders that the next run clears, if the run that made them was killed.

A run holds a lock on a file in its folder. The system drops the lock however the process ends, so
a folder whose lock can be taken has no live owner.
"""

import os
import re
import secrets
import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Another machine's lock may not reach this one through a share or a synced folder, so its folders
# are judged by age. No job of four hours' length has run for nearly this long.
ABANDONED_SECONDS = 2 * 24 * 3600
_LOCK_NAME = ".lock"


@contextmanager
def scratch_folder(parent: Path, prefix: str, *, private: bool = False) -> Iterator[Path]:
    """A new folder in `parent`, removed at the end, as are those that killed runs left there.

    `tempfile` will not do on Windows: it retries for hours in a folder that cannot be written, and
    files that are moved out of its folders can be read by their owner alone.
    """
    clear_abandoned(parent, prefix)
    folder = parent.absolute() / f"{prefix}{secrets.token_hex(8)}"
    try:
        folder.mkdir(0o700 if private else 0o777)
        with (folder / _LOCK_NAME).open("xb", buffering=0) as lock:
            # An unsigned lock is not trusted: it is not yet held, or this disk has no locks.
            if try_lock(lock):
                lock.write(_machine())
            try:
                yield folder
            finally:
                _empty(folder)
    finally:
        _remove_if_empty(folder)


def clear_abandoned(parent: Path, prefix: str) -> None:
    """Remove this user's scratch folders that no live process holds."""
    pattern = re.compile(re.escape(prefix) + "[0-9a-f]{16}")
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if pattern.fullmatch(folder.name) and is_own(folder) and _is_abandoned(folder):
                _empty(folder)
                _remove_if_empty(folder)


def is_own(path: Path) -> bool:
    """Whether the path is this user's, and no link. Windows has no owner to ask for."""
    return not path.is_symlink() and (sys.platform == "win32" or path.stat().st_uid == os.getuid())


def try_lock(file: BinaryIO) -> bool:
    """Lock a file until it is closed. False if it is held, or its disk has no locks."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _machine() -> bytes:
    return f"{socket.gethostname()}\n".encode()


def _is_abandoned(folder: Path) -> bool:
    with (folder / _LOCK_NAME).open("r+b", buffering=0) as lock:
        if os.fstat(lock.fileno()).st_size:
            if not try_lock(lock):
                return False
            if lock.read() == _machine():
                return True
    touched = max(path.lstat().st_mtime for path in folder.rglob("*"))
    return time.time() - touched > ABANDONED_SECONDS


def _empty(folder: Path) -> None:
    for path in folder.glob("*"):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != _LOCK_NAME:
            with suppress(OSError):
                path.unlink()


def _remove_if_empty(folder: Path) -> None:
    """A file that another program holds open keeps the lock beside it, for a later run to find."""
    with suppress(OSError):
        if all(path.name == _LOCK_NAME for path in folder.iterdir()):
            (folder / _LOCK_NAME).unlink(missing_ok=True)
            folder.rmdir()
