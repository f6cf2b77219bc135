"""Loading compiled libraries."""

import os
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

_STDERR = 2


def import_quietly(*names: str) -> None:
    """Import modules, and drop what the system prints as it loads them. Errors are still raised."""
    with ExitStack() as stack:
        # A program that was started with no terminal may have nothing to print to.
        with suppress(OSError):
            stack.callback(os.close, saved := os.dup(_STDERR))
            stack.callback(os.dup2, saved, _STDERR)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), _STDERR)
        for name in names:
            import_module(name)
