"""What a client needs to use one server, and keeping that from other users."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.files import whole_file
from vbgm.support.scratch import is_own


@dataclass(frozen=True, repr=False)
class ServerKey:
    """A server's address, the token that it asks for, and the PEM certificate that proves it."""

    address: str
    token: str | None = None
    certificate: str | None = None

    def write(self, path: Path) -> None:
        """The file appears whole, and nobody else could open it at any time."""
        with whole_file(path, private=True) as file:
            file.write(json.dumps(asdict(self), indent=2).encode())

    @classmethod
    def read(cls, path: Path) -> "ServerKey | None":
        """None if there is no such file, or it is damaged, or another user put it there."""
        try:
            return cls(**json.loads(path.read_bytes())) if is_own(path) else None
        except (OSError, ValueError, TypeError):
            return None


def private_folder(folder: Path) -> Path:
    """Make a folder that only this user can enter. On Windows the user's profile sees to that."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not is_own(folder.resolve()):
            raise InputError(f"{folder} belongs to another user; remove it, and try again")
        folder.chmod(0o700)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
    return folder
