"""SigLIP's weights, from their hub or from a copy of the hub's file.

The file is in the safetensors format: the length of a JSON header, the header, and each tensor's
bytes. The image half is one run of those, so only that is fetched. Nothing is sent to the hub but
two requests for a range of bytes.
"""

import hashlib
import json
import os
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO
from urllib.request import Request, urlopen

import certifi
import numpy as np
from numpy.typing import NDArray

from vbgm.support.errors import InputError
from vbgm.support.progress import Progress

REPOSITORY, REVISION = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
FILE_NAME, PREFIX = "model.safetensors", "vision_model."
# A download from which nothing has come for this long is given up, or sooner in a hurry.
STALL_SECONDS = 30
_LENGTH_BYTES, _SKIP_BYTES = 8, 2**20

Weights = Iterator[tuple[str, NDArray[np.float32]]]
Source = Callable[[range], AbstractContextManager[BinaryIO]]
"""Opens the file at the start of a range of its bytes."""


@dataclass(frozen=True)
class Piece:
    """A range of the file's bytes, and their SHA-256."""

    span: range
    digest: str


@dataclass(frozen=True)
class Pin:
    """What is read of the file at `REVISION`."""

    header: Piece
    tensors: Piece


PIN = Pin(
    Piece(range(48_440), "e5616e023b256b912f3fd3fb2bf6f62aba5edabd74f333f57e315b6af47aba05"),
    Piece(
        range(441_135_424, 812_672_320),
        "89850951e5b57d1446b847d41cc1bbb5290aa0cf75d58d6df26b9ad3245cb632",
    ),
)


def hub_address() -> str:
    """The hub, or the mirror that ``HF_ENDPOINT`` names for Hugging Face's own tools."""
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def from_hub(patience_seconds: float) -> Source:
    """The hub's file. It fails with `TimeoutError` if the hub has not begun to answer by then."""
    address = f"{hub_address()}/{REPOSITORY}/resolve/{REVISION}/{FILE_NAME}"
    # Python's own builds for macOS trust nothing without certifi's list.
    trusted = ssl.create_default_context()
    trusted.load_verify_locations(certifi.where())
    stall_seconds = min(STALL_SECONDS, 2 * patience_seconds)

    def ask(span: range, answer: Future[Any]) -> None:
        try:
            request = Request(address, headers={"Range": f"bytes={span.start}-{span.stop - 1}"})
            answer.set_result(urlopen(request, timeout=stall_seconds, context=trusted))
        except Exception as error:
            answer.set_exception(error)

    @contextmanager
    def opened(span: range) -> Iterator[BinaryIO]:
        # A socket's own timeout leaves out looking up the name, and starts anew for each address.
        answer = Future[Any]()
        Thread(target=ask, args=(span, answer), daemon=True).start()
        with answer.result(None if span.start else patience_seconds) as response:
            # A mirror may send the whole file in place of the range.
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                for start in range(0, span.start, _SKIP_BYTES):
                    response.read(min(_SKIP_BYTES, span.start - start))
            yield response

    return opened


def from_folder(folder: Path) -> Source:
    """The hub's file, as the user has saved it in a folder."""
    path = folder if folder.is_file() else folder / FILE_NAME
    if not path.is_file():
        raise InputError(
            f"there is no {FILE_NAME} in {folder}; save it there from {hub_address()}/{REPOSITORY}"
        )

    @contextmanager
    def opened(span: range) -> Iterator[BinaryIO]:
        with path.open("rb") as file:
            file.seek(span.start)
            yield file

    return opened


def read_weights(source: Source, progress: Progress) -> Weights:
    """Each tensor of the image half. They are to be trusted only once the last has been given."""
    with source(PIN.header.span) as file:
        header = _read(file, len(PIN.header.span))
    _check(hashlib.sha256(header).hexdigest(), PIN.header)
    entries = json.loads(header[_LENGTH_BYTES:])
    names = [name for name in entries if name.startswith(PREFIX)]
    digest, done = hashlib.sha256(), 0
    with source(PIN.tensors.span) as file:
        for name in sorted(names, key=lambda name: entries[name]["data_offsets"]):
            first, last = entries[name]["data_offsets"]
            digest.update(content := _read(file, last - first))
            progress("Fetching", (done := done + len(content)) / len(PIN.tensors.span))
            tensor = np.frombuffer(content, "<f4").reshape(entries[name]["shape"])
            yield name.removeprefix(PREFIX), tensor
    _check(digest.hexdigest(), PIN.tensors)


def _read(file: BinaryIO, size: int) -> bytes:
    if len(content := file.read(size)) < size:
        raise InputError("the file was cut short")
    return content


def _check(digest: str, piece: Piece) -> None:
    if digest != piece.digest:
        raise InputError(f"the file is damaged, or is not that of {REPOSITORY}")
