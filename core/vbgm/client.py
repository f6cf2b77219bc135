"""A client for ``vbgm-server``."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import grpc

from vbgm import wire
from vbgm.cue.files import cue_to_json
from vbgm.cue.messages import from_message, to_message
from vbgm.cue.rhythm import Rhythm
from vbgm.errors import InputError
from vbgm.job import Job, Picture, Take
from vbgm.limits import check_upload
from vbgm.media.file import HostFrames, MediaFile
from vbgm.progress import Progress, no_progress
from vbgm.v1 import service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import Request, Response

# A server that a host starts leaves after this long without a call.
IDLE_SECONDS = 600
START_SECONDS = 60
_SUFFIX = re.compile(r"(\.[\w-]+)+")


class ServerError(InputError):
    """A call failed. The message says what to do, and `code` is its gRPC status."""

    def __init__(self, message: str, code: grpc.StatusCode) -> None:
        super().__init__(message)
        self.code = code


class Client:
    """One server. Off loopback, calls use TLS.

    The token defaults to ``VBGM_TOKEN``, and the certificate to trust to the file ``VBGM_CA``.
    """

    def __init__(self, address: str, *, token: str | None = None, ca: Path | None = None) -> None:
        host, _, port = address.rpartition(":")
        if not host or not port.isdigit() or "/" in host:
            raise InputError(f"{address!r} is not a server's address; write HOST:PORT")
        self.address = address
        token = token or os.environ.get("VBGM_TOKEN")
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        local = wire.is_loopback(host)
        options = [
            *wire.KEEPALIVE_OPTIONS,
            ("grpc.enable_http_proxy", int(not local)),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        trusted = ca or os.environ.get("VBGM_CA")
        if local and not trusted:
            self._channel = grpc.insecure_channel(address, options)
        else:
            credentials = grpc.ssl_channel_credentials(
                Path(trusted).read_bytes() if trusted else None
            )
            self._channel = grpc.secure_channel(address, credentials, options)
        self._stub: Any = service_pb2_grpc.VbgmStub(self._channel)

    def close(self) -> None:
        """Hang up. Calls in progress are cancelled, from any thread."""
        self._channel.close()

    def describe(self) -> service_pb2.Description:
        """The server's models, genres, instruments and limits."""
        with self._explained():
            description: service_pb2.Description = self._stub.Describe(
                service_pb2.DescribeRequest(), metadata=self._metadata, timeout=START_SECONDS
            )
        return description

    def analyse(self, picture: Picture, progress: Progress = no_progress) -> Rhythm:
        """Find a picture's rhythm."""
        requests = _requests(service_pb2.Job(), picture, None)
        (result,) = self._call(self._stub.Analyze, requests, picture, progress)
        return from_message(result.rhythm, Rhythm)

    def run(self, job: Job, folder: Path, progress: Progress = no_progress) -> Iterator[Take]:
        """Do a job on the server, and write the files that come back into `folder`."""
        if job.soundfont:
            raise InputError("a server plays its own SoundFont; start vbgm-server with --soundfont")
        header = service_pb2.Job(
            formats=job.formats, takes=job.takes, bars=job.bars, parts=job.parts
        )
        if job.brief:
            to_message(job.brief, header.brief)
            # The brief is whole, so nothing is to be taken over from the cue's.
            header.cleared.extend(header.brief.DESCRIPTOR.fields_by_name)
        method = (
            self._stub.Score
            if not job.cue
            else self._stub.Revise
            if job.brief
            else self._stub.Export
        )
        requests = _requests(header, job.picture, cue_to_json(job.cue) if job.cue else None)
        files: dict[str, Path] = {}
        for response in self._call(method, requests, job.picture, progress):
            if response.HasField("summary"):
                yield Take(files, _named(response.summary.text, job.picture))
                files = {}
            elif _SUFFIX.fullmatch(response.file.suffix):
                path = folder / f"{response.file.take}{response.file.suffix}"
                with path.open("ab" if response.file.suffix in files else "wb") as file:
                    file.write(response.file.data)
                files[response.file.suffix] = path

    def _call(
        self,
        method: Callable[..., Any],
        requests: Iterable[Request],
        picture: Picture | None,
        progress: Progress,
    ) -> Iterator[Response]:
        """The responses other than progress. Leaving early cancels the call."""
        failures: list[Exception] = []

        def guarded() -> Iterator[Request]:
            # gRPC would log an error here and hide it behind UNKNOWN. A request with no content
            # makes the server refuse the job instead of scoring half an upload.
            try:
                yield from requests
            except (InputError, OSError) as error:
                failures.append(error)
                yield Request()

        with ExitStack() as stack:
            call = method(guarded(), metadata=self._metadata)
            stack.callback(call.cancel)
            stack.enter_context(self._explained(picture, failures))
            for response in call:
                if response.HasField("progress"):
                    progress(response.progress.stage, response.progress.fraction)
                else:
                    yield response

    @contextmanager
    def _explained(
        self, picture: Picture | None = None, failures: Iterable[Exception] = ()
    ) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            for failure in failures:
                raise failure from None
            message = _named(error.details() or error.code().name, picture)
            if error.code() == grpc.StatusCode.UNAVAILABLE:
                message = (
                    f"no answer from the vbgm server at {self.address};"
                    " start vbgm-server there, or check the address, and try again"
                )
            raise ServerError(message, error.code()) from error


def connect(address: str | None = None) -> Client:
    """The server at `address`. With none, the local server, started if it is not running."""
    if address:
        return Client(address)
    local, server = f"127.0.0.1:{wire.local_port()}", None
    deadline = time.monotonic() + START_SECONDS
    while True:
        # Another host may win the port meanwhile, so a server that has left gets one more look.
        given_up = time.monotonic() > deadline or (server is not None and server.poll() is not None)
        client = Client(local)
        try:
            client.describe()
        except ServerError as error:
            client.close()
            if given_up or error.code != grpc.StatusCode.UNAVAILABLE:
                raise ServerError(
                    f"could not start or use a vbgm server at {local}; run vbgm-server in a"
                    " terminal to see why, or set VBGM_PORT to a free port",
                    error.code,
                ) from error
        else:
            return client
        server = server or _start_local_server()
        time.sleep(0.1)


def _start_local_server() -> "subprocess.Popen[bytes]":
    """It outlives the caller, so it shares no terminal, pipe or working folder with it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "vbgm.cli.serve", "--idle-exit", str(IDLE_SECONDS)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=Path(sys.executable).parent,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _named(text: str, picture: Picture | None) -> str:
    """The server never learns a file's name, so its messages get it here."""
    return (
        text.replace(wire.UPLOADED_VIDEO, picture.name) if isinstance(picture, MediaFile) else text
    )


def _requests(
    job: service_pb2.Job, picture: Picture | None, cue: bytes | None
) -> Iterator[Request]:
    if isinstance(picture, Rhythm):
        to_message(picture, job.rhythm)
    elif isinstance(picture, HostFrames):
        to_message(picture.timeline, job.timeline)
    yield Request(job=job)
    for start in range(0, len(cue or b""), wire.CHUNK_BYTES):
        yield Request(cue=(cue or b"")[start : start + wire.CHUNK_BYTES])
    if isinstance(picture, MediaFile):
        yield from (Request(video=chunk) for chunk in _chunks(picture))
    elif isinstance(picture, HostFrames):
        for seconds, image in picture.frames:
            yield Request(frame=service_pb2.Frame(seconds=seconds, image=image))
        if picture.sound:
            yield from (Request(sound=chunk) for chunk in _chunks(picture.sound))


def _chunks(file: MediaFile) -> Iterator[bytes]:
    try:
        check_upload(file.path.stat().st_size)
        with file.path.open("rb") as handle:
            yield handle.read(wire.CHUNK_BYTES)
            yield from iter(lambda: handle.read(wire.CHUNK_BYTES), b"")
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from error
