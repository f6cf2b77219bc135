"""A timeline's fields may be missing or of any type, which is the file's fault and not vbgm's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vbgm.support.errors import InputError, LimitError

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into a message that names it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except RecursionError as error:
        raise LimitError(f"{path}: it is nested too deeply") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: its JSON is damaged: {error}") from error
    except _DAMAGE as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:80]
        raise InputError(f"{path}: it is damaged, or is no timeline ({cause})") from error
