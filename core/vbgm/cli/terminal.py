"""Progress, errors and results, as a terminal shows them."""

import argparse
import io
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from vbgm.errors import InputError
from vbgm.job import Take
from vbgm.progress import Progress, no_progress

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
_BAR_WIDTH = 24


class Parser(argparse.ArgumentParser):
    """Reports a wrong option in one line, as every other error is."""

    def error(self, message: str) -> NoReturn:
        """Print the cause and leave."""
        self.exit(MISUSED, f"{self.prog}: {message} (see {self.prog} --help)\n")


def complain(error: Exception) -> None:
    """Print an error as one line."""
    print("vbgm:", *str(error).splitlines(), file=sys.stderr)


class _Interrupt(KeyboardInterrupt):
    """Python overrides the exit status if the plain kind has crossed an `exec`, as in an import."""


def _interrupt(*_: object) -> NoReturn:
    raise _Interrupt


def run_command(command: Callable[[], int]) -> int:
    """Run a command to its exit status. A signal unwinds it, which removes partial files."""
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command()
    except (InputError, OSError) as error:
        complain(error)
        return FAILED
    except KeyboardInterrupt:
        print("vbgm: interrupted", file=sys.stderr)
        return INTERRUPTED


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
        _clear_bar()


def show_takes(takes: Iterable[Take]) -> None:
    """Print each take's summary and files as it arrives."""
    for take in takes:
        _clear_bar()
        print(
            take.summary,
            "Wrote",
            *(f"  {path}" for path in take.files.values()),
            sep="\n",
            flush=True,
        )


def _clear_bar() -> None:
    if sys.stderr.isatty():
        print(f"\r{'':{_BAR_WIDTH + 22}}\r", end="", file=sys.stderr, flush=True)
