"""The server's life: listening, health and reflection, and stopping."""

import secrets
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from vbgm.audio.soundfonts import find_soundfont
from vbgm.rpc import wire
from vbgm.rpc.access import local
from vbgm.rpc.access.keys import ServerKey
from vbgm.rpc.server.certificate import self_signed
from vbgm.rpc.server.service import Service, Settings, log
from vbgm.support.errors import InputError
from vbgm.v1 import service_pb2, service_pb2_grpc

SERVICE_NAME = service_pb2.DESCRIPTOR.services_by_name["Vbgm"].full_name
# Threads beyond the jobs' own, so that health checks and refusals never wait behind a job.
SPARE_THREADS = 16
# Running jobs are finished, however long they are; a second signal ends them.
_GRACE_SECONDS = 24 * 3600
_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Endpoint:
    """Where to listen. Port 0 takes any free one."""

    host: str
    port: int
    certificate: Path | None = None
    private_key: Path | None = None


def serve(
    endpoint: Endpoint | None, settings: Settings, idle_exit_seconds: float | None = None
) -> None:
    """Serve until SIGTERM or SIGINT, or until idle for that long.

    The user's own hosts come in by a private port; see `vbgm.rpc.access.local`. With no `endpoint`,
    that is the only way in.
    """
    # The name is of the code that runs, so it is taken before an upgrade can change the files.
    installed = local.installation()
    if endpoint:
        _check_exposure(endpoint, settings)
    own_token = secrets.token_urlsafe(32)
    if settings.tokens or not endpoint:
        settings = replace(settings, tokens=(*settings.tokens, own_token))
    find_soundfont(settings.soundfont)
    service, health_service = Service(settings), health.HealthServicer()
    server = grpc.server(
        ThreadPoolExecutor(settings.running_jobs + settings.waiting_jobs + SPARE_THREADS, "call"),
        options=[
            *wire.KEEPALIVE_OPTIONS,
            ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
            ("grpc.so_reuseport", 0),
        ],
    )
    service_pb2_grpc.add_VbgmServicer_to_server(service, server)
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection.enable_server_reflection(
        [SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    health_service.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
    address = _listen(server, endpoint) if endpoint else None
    key = _listen_privately(server, own_token)

    stopping = threading.Event()

    def stop(*_: object) -> None:
        if stopping.is_set():
            server.stop(0)
        stopping.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, stop)
    server.start()
    with ExitStack() as stack:
        try:
            port = wire.split_address(address)[1] if address else None
            stack.enter_context(local.published(key, installed, port))
        except (InputError, OSError) as error:
            # A service account may have no home folder, and no hosts that would look there.
            if not endpoint:
                raise
            log.info("hosts will not find this server by themselves: %s", error)
        log.info("listening on %s", address or key.address)
        idle_limit = idle_exit_seconds or float("inf")
        while not stopping.wait(0.5) and service.workers.idle_seconds <= idle_limit:
            service.drop_stalled_uploads()
    log.info("stopping once running jobs are done")
    health_service.enter_graceful_shutdown()
    stopped = server.stop(_GRACE_SECONDS)
    # A client that watches health never hangs up, so only jobs are waited for.
    while not stopped.wait(0.5) and service.workers.idle_seconds < 2:
        service.drop_stalled_uploads()
    server.stop(0).wait()


def _check_exposure(endpoint: Endpoint, settings: Settings) -> None:
    if (endpoint.certificate is None) != (endpoint.private_key is None):
        raise InputError("--tls-cert and --tls-key go together")
    if not wire.is_loopback(endpoint.host) and not (settings.tokens and endpoint.certificate):
        raise InputError(
            f"{endpoint.host} can be reached from other machines, so it needs a token and TLS:"
            " set VBGM_TOKEN, and give --tls-cert and --tls-key"
        )


def _listen_privately(server: grpc.Server, token: str) -> ServerKey:
    """The private key stays in this process, so nothing else can ever pass for this server."""
    private_key, certificate = self_signed(_LOOPBACK)
    credentials = grpc.ssl_server_credentials([(private_key, certificate)])
    port = server.add_secure_port(f"{_LOOPBACK}:0", credentials)
    return ServerKey(f"{_LOOPBACK}:{port}", token, certificate.decode())


def _listen(server: grpc.Server, endpoint: Endpoint) -> str:
    host = endpoint.host.strip("[]")
    try:
        # gRPC reports a failure to bind without its cause, and takes half of "localhost" as enough.
        family, *_, address = socket.getaddrinfo(host, endpoint.port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except OSError as error:
        raise InputError(
            f"cannot listen on {endpoint.host}:{endpoint.port}: {error.strerror};"
            " choose another --port, or 0 for any that is free"
        ) from error
    host = f"[{host}]" if ":" in host else host
    try:
        if endpoint.certificate and endpoint.private_key:
            pair = (endpoint.private_key.read_bytes(), endpoint.certificate.read_bytes())
            credentials = grpc.ssl_server_credentials([pair])
            return f"{host}:{server.add_secure_port(f'{host}:{endpoint.port}', credentials)}"
        return f"{host}:{server.add_insecure_port(f'{host}:{endpoint.port}')}"
    except RuntimeError as error:
        raise InputError(
            f"cannot listen on {host}:{endpoint.port}: the port is in use,"
            " or the TLS files are not a PEM pair"
        ) from error
