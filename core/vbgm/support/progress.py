"""How stages report progress, and how a terminal shows it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_BAR_WIDTH = 24

Progress = Callable[[str, float], None]
"""Called often with a stage's name and its share done. It may raise to stop the work."""


def no_progress(stage: str, fraction: float) -> None:
    """Report to nobody."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A one-line bar on a terminal, and nothing in a pipe."""
    shown = ""

    def show(stage: str, fraction: float) -> None:
        nonlocal shown
        line = f"{stage:<14}[{'#' * int(fraction * _BAR_WIDTH):<{_BAR_WIDTH}}] {fraction:4.0%}"
        if line != shown:
            shown = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show if sys.stderr.isatty() else no_progress
    finally:
        clear_bar()


def clear_bar() -> None:
    """Make way for a line of text."""
    if sys.stderr.isatty():
        print(f"\r{'':{_BAR_WIDTH + 22}}\r", end="", file=sys.stderr, flush=True)
