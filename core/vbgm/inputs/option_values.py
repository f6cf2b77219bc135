"""An option's value, typed as text or given from Python, read according to its kind."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, SupportsFloat

from vbgm.cue.brief import Hit, Scene
from vbgm.cue.options import AUTOMATIC, OPTION_NAMED, OPTIONS, Option
from vbgm.cue.prompt import Prompt
from vbgm.cue.score import Cue
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.support.errors import InputError

Values = Mapping[str, Any]
"""By the options' names. One that was left out is not there."""

_RANGE = re.compile(r"\s*([^-\u2013]+?)\s*(?:[-\u2013]\s*(.+?)\s*)?")
# Python may name an option that can be repeated in the plural.
_PLURALS = {"scenes": "scene", "sounds": "sound", "levels": "level", "audio_tracks": "audio_track"}
_PARSERS = {"key": Key.parse, "chords": Chart.parse, "prompt": Prompt.parse}
_MAX_BAR = 99_999
# What an item of a list may be, other than text.
_ITEM_TYPES = {"hit": (Hit, SupportsFloat), "markers": (Hit, SupportsFloat), "scene": (Scene,)}


class Automatic:
    """The value of an option that goes back to its default."""


def read_values(given: Mapping[str, Any], command: str) -> dict[str, Any]:
    """Check the options of a command, and read all that needs no picture or file."""
    values = {}
    for keyword, value in given.items():
        option = OPTION_NAMED.get(_PLURALS.get(keyword, keyword))
        if option is None or command not in option.commands:
            names = ", ".join(each.name for each in OPTIONS if command in each.commands)
            raise InputError(f"{command} has no option {keyword!r}; choose from {names}")
        if value is not None:
            values[option.name] = read_value(option, value)
    return values


def read_value(option: Option, value: Any) -> Any:
    """One value. Times stay as they are, since a timecode needs the picture."""
    word = value.strip().lower() if isinstance(value, str) else None
    if option.field and word in AUTOMATIC and (option.name, word) != ("markers", "none"):
        return [Automatic] if option.repeatable else Automatic
    try:
        return _read(option, value)
    except (TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{option.flag} takes {option.metavar}, not {str(value)[:40]!r}"
        ) from error


def split_range(text: str) -> tuple[str, str | None]:
    """The two ends of ``A-B``, or ``A`` and None."""
    if not (match := _RANGE.fullmatch(text)):
        raise InputError(f"{text[:40]!r} is not a value or a range of values")
    return match[1], match[2]


def _read(option: Option, value: Any) -> Any:
    if option.kind == "picture":
        return [Path(each) for each in ([value] if isinstance(value, str | PathLike) else value)]
    if option.repeatable:
        many = isinstance(value, Iterable) and not isinstance(value, str)
        items = [f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else value
        return [
            Automatic if isinstance(item, str) and item.strip().lower() in AUTOMATIC else item
            for item in _checked(option, items if many else [value])
        ]
    match option.kind:
        case "number":
            return read_number(value)
        case "integer":
            return int(str(value))
        case "flag":
            return bool(value)
        case "tempo":
            ends = split_range(value) if isinstance(value, str) else value
            ends = ends if isinstance(ends, Iterable) else [ends]
            return tuple(read_number(end) for end in ends if end is not None)
        case "names":
            return _listed(value)
        case "numbers":
            return tuple(int(str(each)) for each in _listed(value))
        case "bars":
            return _bar_numbers(value)
        case "theme" if isinstance(value, Cue):
            return value
        case "path" | "theme" | "tune" | "temp track":
            return Path(value)
        case "markers":
            return Path(value) if isinstance(value, str | PathLike) else _checked(option, value)
        case "text" if option.field in _PARSERS:
            return _PARSERS[option.field](str(value))
        case "choice" | "text":
            return str(value)
    return value


def _checked(option: Option, items: Iterable[Any]) -> list[Any]:
    listed, types = list(items), (str, *_ITEM_TYPES.get(option.kind, ()))
    if not all(isinstance(item, types) for item in listed):
        raise TypeError(listed)
    return listed


def read_number(value: Any) -> float:
    """As people type one, with a unit, a decimal comma or a true minus sign."""
    if isinstance(value, str):
        value = re.sub(r"(?i)\s*(db|bpm)$", "", value).replace(",", ".").replace("\u2212", "-")
    return float(value)


def _listed(value: Any) -> tuple[Any, ...]:
    if isinstance(value, str):
        if not (names := value.replace(",", " ").split()):
            raise ValueError(value)
        return tuple(names)
    return tuple(value) if isinstance(value, Iterable) else (value,)


def _bar_numbers(value: Any) -> tuple[int, ...] | str:
    if not isinstance(value, str):
        return tuple(int(str(each)) for each in _listed(value))
    if value.strip().lower() == "all":
        return "all"
    numbers: list[int] = []
    for item in value.split(","):
        first, last = split_range(item)
        if not 0 <= int(first) <= int(last or first) <= _MAX_BAR:
            raise ValueError(value)
        numbers += range(int(first), int(last or first) + 1)
    return tuple(numbers)
