"""What the server and its clients agree on, beyond the ``.proto``."""

import ipaddress
import os

from vbgm.support.errors import InputError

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
    """The port of a server that is started by hand: ``VBGM_PORT``, or the default."""
    port = os.environ.get("VBGM_PORT", "").strip() or str(DEFAULT_PORT)
    if not port.isdecimal():
        raise InputError(f"VBGM_PORT must be a number, not {port!r}")
    return int(port)


def token_from_environment() -> str | None:
    """``VBGM_TOKEN``, without the space that the Windows shell's ``set`` leaves after a value."""
    token = os.environ.get("VBGM_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError("VBGM_TOKEN may hold only ASCII letters, digits, spaces and punctuation")
    return token or None


def split_address(address: str) -> tuple[str, int]:
    """The host and port of ``HOST:PORT``."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or "/" in host:
        raise InputError(f"{address!r} is not a server's address; write HOST:PORT")
    return host, int(port)


def uses_tls(address: str, certificate: str | None) -> bool:
    """Calls are plain only on loopback, and only with no certificate to trust."""
    return bool(certificate) or not is_loopback(split_address(address)[0])


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
