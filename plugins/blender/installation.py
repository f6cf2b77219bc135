"""What ``vbgm install blender`` recorded in the extension."""

import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

INSTALLATION_FILE = "installation.json"


@dataclass(frozen=True)
class Installation:
    """Where vbgm is, and the options that it takes."""

    python: str
    system_python: bool
    """It stands for a Python under /usr, which no Flatpak can see."""
    server: str | None
    """HOST:PORT, or None for a local server that starts when needed."""
    remote: bool
    """The server is on another machine."""
    options: dict[str, dict[str, Any]]
    """The table of options, by name, as `vbgm.hosts.install.panel` gives it."""

    @property
    def is_outside_sandbox(self) -> bool:
        """Whether this Blender is a Flatpak, and has to ask the system to start that Python."""
        return self.system_python and "FLATPAK_ID" in os.environ


@cache
def installation() -> Installation:
    """The record beside this file."""
    return Installation(**json.loads(Path(__file__).with_name(INSTALLATION_FILE).read_bytes()))
