"""A genre's TOML file, as a value."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
# It plays the genres that a user's own model brings.
_PLAIN_GENRE = "pop"


@dataclass(frozen=True)
class ChannelStrip:
    """What plays a part, and its place in the mix."""

    sounds: tuple[str, ...]
    """The seed chooses one."""
    level_db: float
    pan: float
    """-1 is left and 1 is right."""
    room: float
    """How much of it goes to the reverb, 0 to 1."""


@dataclass(frozen=True)
class Suits:
    """The picture for which an editor would choose a genre. Each value is from 0 to 1."""

    energy: float
    brightness: float
    colourfulness: float
    speech: float
    """The share of the picture that is talked over."""


@dataclass(frozen=True)
class Style:
    """All that is particular to a genre, but for what the models learn of it."""

    name: str
    instruments: tuple[str, ...]
    """The parts that play unless the user names others."""
    tempo_bpm: tuple[float, float]
    metre: str
    swing: float
    swing_ticks: int
    """2 where eighths swing, and 1 where sixteenths do."""
    strikes_cuts: bool
    """A band strikes a cut. Underscore marks it with a chord change or an entry."""
    accent_drum: int
    """What the drummer adds to the kick on a cut."""
    accent_cymbal: int
    looseness_ms: float
    """The spread of the players' timing."""
    parts: dict[str, ChannelStrip]
    suits: Suits | None = None
    """A genre without this is played only when it is asked for."""


def genres() -> list[str]:
    """The genres that have a file."""
    return sorted(path.stem for path in (_FOLDER / "genres").glob("*.toml"))


@cache
def style_of(genre: str, *, chip: bool = False) -> Style:
    """A genre's style. On the NES's chip, every genre has the same one."""
    name = genre if genre in genres() else _PLAIN_GENRE
    path = _FOLDER / ("chip.toml" if chip else f"genres/{name}.toml")
    fields = _frozen(tomllib.loads(path.read_text("utf-8")))
    fields["parts"] = {part: ChannelStrip(**strip) for part, strip in fields["parts"].items()}
    if "suits" in fields:
        fields["suits"] = Suits(**fields["suits"])
    return Style(path.stem, **fields)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(each) for name, each in value.items()}
    return tuple(value) if isinstance(value, list) else value
