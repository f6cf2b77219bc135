"""What ``vbgm install blender`` recorded in the extension."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

INSTALLATION_FILE = "installation.json"


@dataclass(frozen=True)
class Installation:
    """Where vbgm is, and the options that it takes."""

    python: str
    server: str | None
    """HOST:PORT, or None for a local server that starts when needed."""
    remote: bool
    """The server is on another machine."""
    options: dict[str, dict[str, Any]]
    """The table of options, by name, as `vbgm.hosts.install.panel` gives it."""


@cache
def installation() -> Installation:
    """The record beside this file."""
    return Installation(**json.loads(Path(__file__).with_name(INSTALLATION_FILE).read_bytes()))
