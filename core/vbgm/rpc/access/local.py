"""The user's own servers on this machine.

Every server listens on a loopback port that the system chooses, behind a certificate and a token
that it makes as it starts. It leaves their `ServerKey` in a scratch folder in the user's private
folder, so a key outlives its server only until the next look.
"""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import platformdirs

from vbgm.rpc import wire
from vbgm.rpc.access.keys import ServerKey, private_folder
from vbgm.support.scratch import clear_abandoned, scratch_folder, try_lock

# A server that a host starts leaves after this long without a call.
IDLE_SECONDS = 600
# A server starts in about a second, but a virus scanner's first look at it can take a minute.
START_SECONDS = 120
POLL_SECONDS = 0.05
_PREFIX = "server-"


@contextmanager
def published(key: ServerKey, installed: str, public_port: int | None) -> Iterator[None]:
    """Let this user's hosts find a server. One that was started by hand has a `public_port`."""
    with scratch_folder(_folder(), _PREFIX, private=True) as folder:
        key.write(folder / _key_name(installed, public_port))
        yield


def running_servers(installed: str) -> list[ServerKey]:
    """An `installation`'s servers: one started by hand on the usual port first, then hosts'."""
    folder = _folder()
    clear_abandoned(folder, _PREFIX)
    return [
        key
        for public_port in (wire.local_port(), None)
        for path in folder.glob(f"{_PREFIX}*/{_key_name(installed, public_port)}")
        if (key := ServerKey.read(path)) and key.certificate
    ]


@contextmanager
def turn_to_start() -> Iterator[None]:
    """Wait while another host starts a server. Starting a second one would only waste memory."""
    deadline = time.monotonic() + START_SECONDS
    with (_folder() / "start.lock").open("ab") as lock:
        while not try_lock(lock) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        yield


def start_server() -> "subprocess.Popen[bytes]":
    """It outlives the caller, so it shares no terminal, pipe or working folder with it."""
    options = ("--private", "--idle-exit", str(IDLE_SECONDS))
    with log_file().open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "vbgm.cli.serve", *options],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=log_file().parent,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def log_file() -> Path:
    """The log of the server that a host started last."""
    return _folder() / "server.log"


def installation() -> str:
    """A name for this copy of vbgm on this machine, which any upgrade or edit changes."""
    package = Path(__file__).resolve().parents[2]
    changed = max(path.stat().st_mtime_ns for path in package.rglob("*.py"))
    facts = (socket.gethostname(), version("vbgm"), str(package), changed)
    return sha256(repr(facts).encode()).hexdigest()[:16]


def _folder() -> Path:
    return private_folder(platformdirs.user_state_path("vbgm", appauthor=False) / "running")


def _key_name(installed: str, public_port: int | None) -> str:
    return f"{installed}-{public_port or 'private'}.json"
