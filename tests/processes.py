"""Real vbgm processes for tests to talk to."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vbgm.support.errors import check_range


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    log: Path
    temporary: Path


@contextmanager
def running_server(folder, *arguments, **environment):
    """A vbgm-server on a free loopback port, with its log and temporary files in `folder`."""
    log, temporary = folder / "server.log", folder / "server-tmp"
    temporary.mkdir(exist_ok=True)
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "vbgm.cli.serve", "--port", "0", *map(str, arguments)],
            stderr=output,
            env=os.environ | {"TMPDIR": str(temporary)} | environment,
        )
    try:
        wait_until(lambda: "listening" in log.read_text() or process.poll() is not None)
        listening = re.search(r"listening on (\S+)", log.read_text())
        assert listening, log.read_text()
        yield Server(process, listening[1], log, temporary)
    finally:
        process.kill()
        process.wait()


def wait_until(condition, seconds=120):
    """The limit only stops a test that would hang; it is no measure of speed."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def own_process(second, number, progress):
    """Work to share. Each piece gives its number and process; the second first calls `second`."""
    progress("Piece", number)
    if number == 1:
        second()
    return number, os.getpid()


def failing_from(first, number, progress):
    """Work to share. Each piece before `first` gives its number."""
    check_range("it", number, 0, first - 1)
    return number
