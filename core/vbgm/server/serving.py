"""The server's life: listening, health and reflection, and stopping."""

import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from vbgm import wire
from vbgm.audio.soundfonts import find_soundfont
from vbgm.errors import InputError
from vbgm.server.service import Service, Settings, log
from vbgm.v1 import service_pb2, service_pb2_grpc

SERVICE_NAME = service_pb2.DESCRIPTOR.services_by_name["Vbgm"].full_name
# Threads beyond the jobs' own, so that health checks and refusals never wait behind a job.
SPARE_THREADS = 16
# Running jobs are finished, however long they are; a second signal ends them.
_GRACE_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Endpoint:
    """Where to listen. Port 0 takes any free one."""

    host: str
    port: int
    certificate: Path | None = None
    private_key: Path | None = None


def serve(endpoint: Endpoint, settings: Settings, idle_exit_seconds: float | None = None) -> None:
    """Serve until SIGTERM or SIGINT, or until idle for that long."""
    if (endpoint.certificate is None) != (endpoint.private_key is None):
        raise InputError("--tls-cert and --tls-key go together")
    if not wire.is_loopback(endpoint.host) and not (settings.token and endpoint.certificate):
        raise InputError(
            f"{endpoint.host} can be reached from other machines, so it needs a token and TLS:"
            " set VBGM_TOKEN, and give --tls-cert and --tls-key"
        )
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
    address = _listen(server, endpoint)

    stopping = threading.Event()

    def stop(*_: object) -> None:
        if stopping.is_set():
            server.stop(0)
        stopping.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    server.start()
    log.info("listening on %s", address)
    while not stopping.wait(0.5) and service.workers.idle_seconds <= (
        idle_exit_seconds or float("inf")
    ):
        service.drop_stalled_uploads()
    log.info("stopping once running jobs are done")
    health_service.enter_graceful_shutdown()
    stopped = server.stop(_GRACE_SECONDS)
    # A client that watches health never hangs up, so only jobs are waited for.
    while not stopped.wait(0.5) and service.workers.idle_seconds < 2:
        service.drop_stalled_uploads()
    server.stop(0).wait()


def _listen(server: grpc.Server, endpoint: Endpoint) -> str:
    host = endpoint.host.strip("[]")
    try:
        # gRPC reports a failure to bind without its cause, and takes half of "localhost" as enough.
        family, *_, address = socket.getaddrinfo(host, endpoint.port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except OSError as error:
        raise InputError(
            f"cannot listen on {endpoint.host}:{endpoint.port}: {error.strerror};"
            " choose another --port"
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
