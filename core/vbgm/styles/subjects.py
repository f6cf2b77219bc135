"""The kinds of video in ``subjects.toml``, and the music that suits each."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vbgm.styles.style import frozen

SUBJECTS_FILE = Path(__file__).with_suffix(".toml")


@dataclass(frozen=True)
class Kind:
    """Subjects that the same music suits. The file describes each field."""

    name: str
    moods: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    game: str | None = None
    chip: bool = False


@cache
def kinds() -> Mapping[str, Kind]:
    """By name."""
    tables = tomllib.loads(SUBJECTS_FILE.read_text("utf-8"))
    return {name: Kind(name, **frozen(table)) for name, table in tables.items()}


@cache
def subjects() -> Mapping[str, Kind]:
    """Each subject's kind, in the file's order."""
    return {subject: kind for kind in kinds().values() for subject in kind.shows}
