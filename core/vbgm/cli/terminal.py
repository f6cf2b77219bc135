"""Progress, errors and results, as a terminal shows them."""

import argparse
import errno
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn

from vbgm.job import Take
from vbgm.support.errors import InputError, describe_error
from vbgm.support.progress import clear_bar

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
if sys.platform == "win32":
    _TERMINAL_CLOSED = signal.SIGBREAK
else:
    _TERMINAL_CLOSED = signal.SIGHUP


class Parser(argparse.ArgumentParser):
    """Reports a wrong option in one line, as every other error is."""

    def error(self, message: str) -> NoReturn:
        """Print the cause and leave."""
        self.exit(MISUSED, f"{self.prog}: {message} (see {self.prog} --help)\n")


def complain(error: Exception) -> None:
    """Print an error as one line."""
    print("vbgm:", describe_error(error), file=sys.stderr)


class _Interrupt(KeyboardInterrupt):
    """Python overrides the exit status if the plain kind has crossed an `exec`, as in an import."""


def _interrupt(*_: object) -> NoReturn:
    raise _Interrupt


def _hang_up(number: int, _: object) -> NoReturn:
    # A terminal that closes sends this, and so does its shell. The second must not stop the
    # clearing up.
    signal.signal(number, signal.SIG_IGN)
    raise _Interrupt


def run_command(command: Callable[[], int]) -> int:
    """Run a command to its exit status. A signal unwinds it, which removes partial files."""
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # Under nohup the signal is ignored, and stays so.
    if signal.getsignal(_TERMINAL_CLOSED) is signal.SIG_DFL:
        signal.signal(_TERMINAL_CLOSED, _hang_up)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = command()
        _say(end="")
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        complain(error)
        return FAILED
    except KeyboardInterrupt:
        with suppress(OSError):
            print("vbgm: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status


def _say(*lines: str, end: str = "\n") -> None:
    """Print. When the reader has left, as ``head`` does, the work goes on without it."""
    try:
        print(*lines, sep="\n", end=end, flush=True)
    except OSError as error:
        # Python would fail on the same text again as it exits.
        _discard_output()
        # Windows reports a closed pipe as EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


def _discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_takes(takes: Iterable[Take]) -> None:
    """Print each take's summary and files as it arrives."""
    for take in takes:
        clear_bar()
        _say(take.summary, "Wrote", *(f"  {path}" for path in take.files.values()))
