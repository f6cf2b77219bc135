"""The token and certificate for a server that the user names: given, set, or saved."""

import os
import ssl
from hashlib import sha256
from pathlib import Path

import platformdirs

from vbgm.rpc import wire
from vbgm.rpc.access.keys import ServerKey, private_folder
from vbgm.support.errors import InputError


def key_for(address: str, token: str | None = None, ca: Path | None = None) -> ServerKey:
    """What is given, or else is in ``VBGM_TOKEN`` and ``VBGM_CA``, or else was saved."""
    given = _given(address, token, ca)
    saved = ServerKey.read(_saved_file(address)) or ServerKey(address)
    if saved.token and not given.token:
        # A saved token goes only to a server that proves itself as it did when it was saved.
        return ServerKey(address, saved.token, saved.certificate)
    return ServerKey(address, given.token, given.certificate or saved.certificate)


def save_key(address: str) -> str | None:
    """Keep ``VBGM_TOKEN`` and ``VBGM_CA`` for this address. Says what was done, if they are set."""
    given, path = _given(address, None, None), _saved_file(address)
    if not (given.token or given.certificate):
        return None
    saved = ServerKey.read(path) or given
    key = ServerKey(address, given.token or saved.token, given.certificate or saved.certificate)
    if not wire.uses_tls(address, key.certificate):
        return f"The token was not saved: with no VBGM_CA, any program at {address} would get it."
    private_folder(path.parent)
    key.write(path)
    what = [name for name in ("token", "certificate") if getattr(key, name)]
    return f"Saved the {' and '.join(what)} for {address}, for you alone, in {path}."


def _given(address: str, token: str | None, ca: Path | None) -> ServerKey:
    token, trusted = token or wire.token_from_environment(), ca or os.environ.get("VBGM_CA")
    return ServerKey(address, token, _certificate(Path(trusted)) if trusted else None)


def _certificate(path: Path) -> str:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        return path.read_text("utf-8", errors="replace")
    except ssl.SSLError as error:
        raise InputError(f"{path} holds no PEM certificate") from error
    except OSError as error:
        raise InputError(f"cannot read the certificate {path}: {error.strerror}") from error


def _saved_file(address: str) -> Path:
    host, port = wire.split_address(address)
    name = sha256(f"{host.lower()}:{port}".encode()).hexdigest()[:32]
    return platformdirs.user_config_path("vbgm", appauthor=False) / "servers" / f"{name}.json"
