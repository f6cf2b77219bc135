"""A server to measure."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def local_server(temporary: Path, *arguments: str) -> Iterator[tuple[int, str]]:
    """The process id and address of a new server on loopback, with its files in `temporary`."""
    with subprocess.Popen(
        [sys.executable, "-m", "vbgm.cli.serve", "--port", "0", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(temporary)},
    ) as process:
        assert process.stderr is not None
        address = next(line for line in process.stderr if "listening on" in line).split()[-1]
        threading.Thread(target=process.stderr.read, daemon=True).start()
        try:
            yield process.pid, address
        finally:
            process.kill()
