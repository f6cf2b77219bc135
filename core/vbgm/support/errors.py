"""The exception that means "the input is at fault", and the checks that raise it most."""

import errno
from collections.abc import Iterable


class InputError(ValueError):
    """A file or option that cannot be used. The message is one line, fit to show to the user."""


class LimitError(InputError):
    """Input that is past one of the stated limits."""


def is_disk_full(error: BaseException) -> bool:
    """Whether a write failed for want of room, on the disk or in the user's quota."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def describe_error(error: BaseException) -> str:
    """Bad input, or a failure of the system, as one line for the user."""
    text = str(error)
    if is_disk_full(error):
        text = "the disk is full; make room, and try again"
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(text.splitlines())


def check_range(name: str, value: float | None, lowest: float, highest: float) -> None:
    """Refuse a value outside a range, NaN included. None passes."""
    if value is not None and not lowest <= value <= highest:
        raise InputError(f"{name} must be from {lowest} to {highest}, not {value}")


def choose(what: str, word: str, choices: Iterable[str]) -> str:
    """The choice that `word` names in any letter case."""
    known = tuple(choices)
    name = word.strip().lower()
    if name not in known:
        raise InputError(f"unknown {what} {word[:60]!r}; choose from {', '.join(known)}")
    return name
