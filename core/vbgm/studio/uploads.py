"""Files that the user drops on the page. They wait in a hidden folder until a job takes them."""

import os
import re
import shutil
from collections.abc import AsyncIterable
from pathlib import Path, PureWindowsPath

from anyio import to_thread

from vbgm.support.errors import InputError, LimitError
from vbgm.support.files import whole_file
from vbgm.support.limits import check_upload

# A timeline finds its media by name, so only what this system forbids is replaced.
_NOT_IN_NAMES = r'[\x00-\x1f\\:*?"<>|]' if os.name == "nt" else r"\x00"


class Uploads:
    """Files that were dropped together share a folder, so that a timeline finds its media."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def receive(
        self, drop: str, name: str, size_bytes: int, body: AsyncIterable[bytes]
    ) -> None:
        """Write a file, whole or not at all. `name` may begin with folders that were dropped."""
        check_upload(size_bytes)
        if size_bytes > shutil.disk_usage(self._folder).free:
            raise LimitError(
                f"there is no room for a copy of {name}; make room, or start the studio on the file"
            )
        path = self.folder_of(drop).joinpath(*_safe_parts(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            async for piece in body:
                await to_thread.run_sync(file.write, piece)

    def folder_of(self, drop: str) -> Path:
        """Where a drop's files are. The page makes up its name."""
        if not re.fullmatch(r"[0-9a-f]{8,32}", str(drop)):
            raise InputError("that is not a file that was dropped on the page")
        return self._folder / drop

    def files_of(self, drop: str) -> list[Path]:
        """All of a drop, without the hidden files that a dropped folder brings."""
        found = sorted(path for path in self.folder_of(drop).rglob("[!.]*") if path.is_file())
        if not found:
            raise InputError("the studio does not have that file; choose it again")
        return found

    def discard(self, drop: str) -> None:
        """Remove the copies."""
        shutil.rmtree(self.folder_of(drop), ignore_errors=True)


def _safe_parts(name: str) -> list[str]:
    """No part may lead out of the folder."""
    parts = [re.sub(_NOT_IN_NAMES, "_", part) for part in name.split("/")]
    if any(not part.strip(". ") or PureWindowsPath(part).is_reserved() for part in parts):
        raise InputError(f"{name[:60]!r} cannot be the name of a file")
    return parts
