"""What ``vbgm install blender`` recorded in the extension."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

INSTALLATION_FILE = "installation.json"


@dataclass(frozen=True)
class Installation:
    """Where vbgm is, and the names that it takes."""

    python: str
    server: str | None
    """HOST:PORT, or None for a local server that starts when needed."""
    moods: list[str]
    genres: dict[str, list[str]]
    """By model, as the instruments are."""
    instruments: dict[str, list[str]]


@cache
def installation() -> Installation:
    """The record beside this file."""
    return Installation(**json.loads(Path(__file__).with_name(INSTALLATION_FILE).read_bytes()))
