"""A client for ``vbgm-server``."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import grpc

from vbgm.cue.analysis import Analysis
from vbgm.cue.files import CUE_SUFFIX, cue_to_json
from vbgm.cue.messages import from_message, to_message
from vbgm.exporting.destination import is_take_suffix
from vbgm.job import Job, Picture, Take
from vbgm.media.file import HostFrames, MediaFile
from vbgm.media.timelines.timeline import Timeline
from vbgm.rpc import wire
from vbgm.rpc.access import local
from vbgm.rpc.access.keys import ServerKey
from vbgm.rpc.access.named import key_for
from vbgm.support.errors import InputError
from vbgm.support.limits import check_upload
from vbgm.support.progress import Progress, no_progress
from vbgm.v1 import service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import Request, Response

# Describe waits behind no job, so a server that takes this long is not going to answer.
DESCRIBE_SECONDS = 60


class ServerError(InputError):
    """A call failed. The message says what to do, and `code` is its gRPC status."""

    def __init__(self, message: str, code: grpc.StatusCode) -> None:
        super().__init__(message)
        self.code = code


class Client:
    """One server, of this version of vbgm. Off loopback, calls use TLS.

    The token defaults to ``VBGM_TOKEN``, and the certificate to trust to the file ``VBGM_CA``.
    After those comes what ``vbgm install`` saved for this address.
    """

    def __init__(
        self, address: str | ServerKey, *, token: str | None = None, ca: Path | None = None
    ) -> None:
        key = address if isinstance(address, ServerKey) else key_for(address, token, ca)
        self.address = key.address
        self._metadata = [("authorization", f"Bearer {key.token}")] if key.token else []
        host, _ = wire.split_address(key.address)
        options = [
            *wire.KEEPALIVE_OPTIONS,
            ("grpc.enable_http_proxy", int(not wire.is_loopback(host))),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        if wire.uses_tls(key.address, key.certificate):
            trusted = key.certificate.encode() if key.certificate else None
            credentials = grpc.ssl_channel_credentials(trusted)
            self._channel = grpc.secure_channel(key.address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(key.address, options)
        self._stub: Any = service_pb2_grpc.VbgmStub(self._channel)

    def close(self) -> None:
        """Hang up. Calls in progress are cancelled, from any thread."""
        self._channel.close()

    def describe(self) -> service_pb2.Description:
        """The server's models, genres, instruments and limits."""
        with self._explained():
            description: service_pb2.Description = self._stub.Describe(
                service_pb2.DescribeRequest(), metadata=self._metadata, timeout=DESCRIBE_SECONDS
            )
        # Protobuf drops fields that it does not know, so another version would ignore options.
        if description.version != version("vbgm"):
            raise ServerError(
                f"the server at {self.address} is vbgm {description.version[:20]!r}, and this is"
                f" {version('vbgm')}; install the same version on both, and restart the server",
                grpc.StatusCode.FAILED_PRECONDITION,
            )
        return description

    def analyse(
        self, picture: Picture, progress: Progress = no_progress, *, sight: bool = True
    ) -> Analysis:
        """Find a picture's rhythm, and with `sight` what it shows, if the server can."""
        header = service_pb2.Job()
        header.brief.sight = sight
        if isinstance(picture, MediaFile):
            header.brief.audio_tracks.extend(picture.audio_tracks)
        requests = _requests(header, picture, None)
        (result,) = self._call(self._stub.Analyze, requests, picture, progress)
        return from_message(result.rhythm, Analysis)

    def run(self, job: Job, folder: Path, progress: Progress = no_progress) -> Iterator[Take]:
        """Do a job on the server, and write the files that come back into `folder`."""
        if job.soundfont:
            raise InputError("a server plays its own SoundFont; start vbgm-server with --soundfont")
        header = service_pb2.Job(
            formats=job.formats,
            takes=job.takes,
            title=job.title.encode(errors="replace").decode(),
            bars=job.bars,
            parts=job.parts,
            placed=to_message(job.placed, service_pb2.Placed()),
            bit_depth=job.bit_depth,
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
        number = 0
        for response in self._call(method, requests, job.picture, progress):
            if response.HasField("summary"):
                if CUE_SUFFIX not in files:
                    raise self._misbehaved("a take with no cue file")
                yield Take(files, _named(response.summary.text, job.picture))
                files, number = {}, number + 1
            elif response.HasField("file"):
                suffix = response.file.suffix
                if number >= job.takes or not is_take_suffix(suffix, job.formats):
                    raise self._misbehaved(f"a file that was not asked for, {suffix[:60]!r}")
                path = folder / f"{number}{suffix}"
                with path.open("ab" if suffix in files else "wb") as file:
                    file.write(response.file.data)
                files[suffix] = path

    def _misbehaved(self, what: str) -> ServerError:
        return ServerError(f"the server at {self.address} sent {what}", grpc.StatusCode.INTERNAL)

    def _call(
        self,
        method: Callable[..., Any],
        requests: Iterable[Request],
        picture: Picture | None,
        progress: Progress,
    ) -> Iterator[Response]:
        """The responses other than progress. Leaving early cancels the call."""
        # The server shows its version, and accepts the token, before any footage moves.
        self.describe()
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
                    " start vbgm-server there, or check the address and the certificate"
                )
            raise ServerError(message, error.code()) from error


def connect(address: str | None = None) -> Client:
    """The server at `address`. With none, the user's own, which is started if none is running."""
    if address:
        return Client(address)
    installed = local.installation()
    if client := _running_server(installed):
        return client
    with local.turn_to_start():
        server, deadline = None, time.monotonic() + local.START_SECONDS
        while not (client := _running_server(installed)):
            server = server or local.start_server()
            if server.poll() is not None or time.monotonic() > deadline:
                server.kill()
                raise ServerError(
                    f"could not start a vbgm server; {local.log_file()} says why",
                    grpc.StatusCode.UNAVAILABLE,
                )
            time.sleep(local.POLL_SECONDS)
    return client


def _running_server(installed: str) -> Client | None:
    for key in local.running_servers(installed):
        client = Client(key)
        try:
            client.describe()
        except ServerError:
            client.close()
        else:
            return client
    return None


def _named(text: str, picture: Picture | None) -> str:
    """The server never learns a file's name, so its messages get it here."""
    return (
        text.replace(wire.UPLOADED_VIDEO, picture.name) if isinstance(picture, MediaFile) else text
    )


def _requests(
    job: service_pb2.Job, picture: Picture | None, cue: bytes | None
) -> Iterator[Request]:
    if isinstance(picture, Timeline):
        # A server opens no path that it is sent, so it gets the frames, as it does from a host.
        from vbgm.media.timelines.frames import sent_frames

        with sent_frames(picture) as frames:
            yield from _requests(job, frames, cue)
        return
    if isinstance(picture, Analysis):
        to_message(picture, job.rhythm)
    elif isinstance(picture, MediaFile) and picture.edit:
        to_message(picture.edit, job.timeline)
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
            # Even an empty file is sent, so that the server says what is wrong with it.
            yield handle.read(wire.CHUNK_BYTES)
            yield from iter(lambda: handle.read(wire.CHUNK_BYTES), b"")
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from error
