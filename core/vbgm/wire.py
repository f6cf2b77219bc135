"""What the server and its clients agree on, beyond the ``.proto``."""

import ipaddress
import os

from vbgm.errors import InputError

DEFAULT_PORT = 50742
CHUNK_BYTES = 1 << 20
# What the server calls a video in its messages.
UPLOADED_VIDEO = "the uploaded video"
# Either side pings a silent peer this often, so that one that has vanished is noticed.
KEEPALIVE_OPTIONS = (
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
)


def local_port() -> int:
    """The local server's port: ``VBGM_PORT``, or the default."""
    port = os.environ.get("VBGM_PORT") or str(DEFAULT_PORT)
    if not port.isdecimal():
        raise InputError(f"VBGM_PORT must be a number, not {port!r}")
    return int(port)


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
