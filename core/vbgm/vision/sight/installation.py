"""Sight's model, in the user's data folder.

It is one file, which gets its name only once it is whole. The name holds its checksum, so one that
is damaged later counts as missing. Several processes may install it at once.
"""

import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from vbgm.support.errors import InputError
from vbgm.support.progress import Progress, clear_bar, no_progress
from vbgm.support.scratch import scratch_folder

# The number goes up when the pinned weights or the graph change.
_STEM = "siglip-1"
# How long the hub may take to answer: when somebody is waiting for music, and when they asked.
HURRIED_SECONDS, PATIENT_SECONDS = 6, 120
# After the hub has not answered, scoring does not wait for it again for this long.
SILENT_HUB_SECONDS = 600
_READ_BYTES = 2**20


def model_folder() -> Path:
    """Where the model is kept. ``VBGM_DATA`` moves it."""
    return Path(os.environ.get("VBGM_DATA") or user_data_path("vbgm", appauthor=False)) / "sight"


def is_installed() -> bool:
    """Whether the file is there. It is checked only when it is used."""
    return bool(_files())


def checked_model() -> Path | None:
    """The model's file. A damaged one is removed, so that it is fetched again."""
    for path in _files():
        with suppress(OSError):
            checksum = 0
            with path.open("rb") as file:
                while piece := file.read(_READ_BYTES):
                    checksum = zlib.crc32(piece, checksum)
            if path.name == _name(checksum):
                return path
            path.unlink()
    return None


def install(
    folder: Path | None = None,
    progress: Progress = no_progress,
    *,
    patience_seconds: float = PATIENT_SECONDS,
) -> Path:
    """Convert the model from its hub, or from a copy in `folder`, unless it is installed already.

    Raises:
        InputError: It could not be had. The message says why, and nothing is left behind.
    """
    from http.client import HTTPException

    from vbgm.vision.sight import weights

    if model := checked_model():
        return model
    if folder is None and hub_is_off():
        raise InputError("HF_HUB_OFFLINE is set, so sight's model is not fetched")
    source = weights.from_folder(folder) if folder else weights.from_hub(patience_seconds)
    origin = folder or weights.hub_address()
    try:
        model_folder().mkdir(parents=True, exist_ok=True)
        with scratch_folder(model_folder(), "fetching-") as scratch:
            from vbgm.vision.sight.graph import build_graph

            if folder is None:
                megabytes = len(weights.PIN.tensors.span) / 1e6
                print(
                    f"Fetching {weights.REPOSITORY}, which recognises what a picture shows"
                    f" ({megabytes:.0f} MB, once)",
                    file=sys.stderr,
                )
            graph = build_graph(weights.read_weights(source, progress))
            name = _name(zlib.crc32(graph))
            (scratch / name).write_bytes(graph)
            return (scratch / name).replace(model_folder() / name)
    except (InputError, OSError, HTTPException, ValueError) as error:
        cause = "it did not answer" if isinstance(error, TimeoutError) else str(error)
        raise InputError(f"sight's model could not be had from {origin}: {cause}") from error


def fetch_if_possible(progress: Progress = no_progress) -> None:
    """Install the model if that can be done without a wait. If not, say why, and go on."""
    silence = model_folder() / "hub-did-not-answer"
    with suppress(OSError):
        if 0 <= time.time() - silence.stat().st_mtime < SILENT_HUB_SECONDS:
            return
    if is_installed() or hub_is_off():
        return
    try:
        install(progress=progress, patience_seconds=HURRIED_SECONDS)
    except InputError as error:
        clear_bar()
        print(f"Going on without sight: {error}", file=sys.stderr)
        if isinstance(error.__cause__, TimeoutError):
            with suppress(OSError):
                silence.touch()


def hub_is_off() -> bool:
    """``HF_HUB_OFFLINE``, read as Hugging Face's own tools read it."""
    return os.environ.get("HF_HUB_OFFLINE", "").strip().upper() in ("1", "ON", "YES", "TRUE")


def _files() -> list[Path]:
    return sorted(model_folder().glob(f"{_STEM}.*.onnx"))


def _name(checksum: int) -> str:
    return f"{_STEM}.{checksum:08x}.onnx"
