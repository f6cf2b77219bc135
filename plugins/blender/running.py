"""A job in child processes, which Blender polls. Python threads can crash Blender."""

import json
import os
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import ScoringError
from .installation import installation
from .jobs import ANSWER_FILE, ORDER_FILE, Json, frame_file

Progress = tuple[str, float]
"""A stage, and how much of it is done."""

Work = Generator[Progress, None, list[Json]]
"""Each step returns at once. Closing it cancels the work."""

_LOG_FILE = "log.txt"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for one job. On Windows, a child that is still leaving can hold a file in it."""
    # A helper outside a Flatpak sees that program's cache folder, but not its /tmp.
    parent = os.environ["XDG_CACHE_HOME"] if installation().is_outside_sandbox else None
    with tempfile.TemporaryDirectory(
        prefix="vbgm-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def ask_worker(
    command: Sequence[str], order: Json, folder: Path
) -> Generator[Progress, None, None]:
    """Have a second Blender do an order on the copy in `folder`."""
    (folder / ORDER_FILE).write_text(json.dumps(order))
    # A Blender that is killed leaves its temporary folder behind, so that goes inside ours.
    temporary = dict.fromkeys(("TEMP", "TMP", "TMPDIR"), str(folder))
    frames = [frame for frame, _ in order["frames"]]
    process, rendered = _start([*command, str(folder)], folder, **temporary), 0
    try:
        while process.poll() is None:
            while rendered < len(frames) and frame_file(folder, frames[rendered]).exists():
                rendered += 1
            yield ("Rendering", rendered / len(frames)) if frames else ("Mixing the sound", 0.0)
    finally:
        process.kill()
        process.wait()
    if not (folder / ANSWER_FILE).exists():
        raise ScoringError(
            f"Blender could not render the edit; check Render Animation. {_last_words(folder)}"
        )
    if problem := json.loads((folder / ANSWER_FILE).read_bytes()):
        raise ScoringError(problem)


def ask_helper(python: str, job: Json, folder: Path) -> Work:
    """Run ``vbgm host`` on a job. Returns its takes."""
    job_file = folder / "job.json"
    (folder / "status.json").unlink(missing_ok=True)
    job_file.write_text(json.dumps(job))
    command = [python, "-P", "-m", "vbgm", "host", str(job_file)]
    if outside := installation().is_outside_sandbox:
        # Blender's own working folder is not there outside, and would make the start fail.
        command = ["flatpak-spawn", "--host", f"--directory={folder}", *command]
    process = _start(command, folder)
    status: Json = {"state": "running"}
    try:
        while True:
            ended = process.poll() is not None
            # It is not there at first, and on Windows it cannot be read while it is replaced.
            with suppress(OSError):
                status = json.loads((folder / "status.json").read_bytes())
            if ended:
                break
            yield status.get("stage", "Starting"), status.get("fraction", 0.0)
    finally:
        # This stops the helper and, unlike killing it, lets it remove a half-written take.
        with suppress(OSError):
            job_file.unlink()
    if status["state"] == "failed":
        raise ScoringError(status["message"])
    if outside and not (folder / "status.json").exists():
        raise ScoringError(
            "Flatpak's Blender could not start vbgm, which is outside its sandbox. To allow it, run"
            " 'flatpak override --user --talk-name=org.freedesktop.Flatpak"
            f" {os.environ['FLATPAK_ID']}' and restart Blender. {_last_words(folder)}"
        )
    if status["state"] != "done":
        raise ScoringError(
            "vbgm stopped unexpectedly; try again, or run 'vbgm install blender' again."
            f" {_last_words(folder)}"
        )
    return list(status["takes"])


def _start(command: Sequence[str], folder: Path, **environment: str) -> "subprocess.Popen[bytes]":
    with (folder / _LOG_FILE).open("wb") as log:
        return subprocess.Popen(
            command,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _last_words(folder: Path) -> str:
    lines = (folder / _LOG_FILE).read_text("utf-8", errors="replace").splitlines()
    return next((line for line in reversed(lines) if "error" in line.lower()), "".join(lines[-1:]))
