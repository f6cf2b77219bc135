"""Independent pieces of work, shared among the machine's spare cores.

The standard library's process pools run the user's script again, and joblib's prints a traceback
when it is interrupted and outlives a parent that is killed. So a helper is a plain subprocess.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import Any, TypeVar

from vbgm.support.arrays import reuse_freed_memory
from vbgm.support.progress import Progress
from vbgm.support.threads import USABLE_CORES

Result = TypeVar("Result")
Work = Callable[[int, Progress], Result]

# Each helper is a process of up to 400 MB. All of this process's jobs share them.
MAX_HELPERS = 3
_SPARE_CORES = threading.Semaphore(min(USABLE_CORES - 1, MAX_HELPERS))
_POLL_SECONDS = 0.05
# A worker takes its share of what is left in this many turns. Asking for thousands of small pieces
# one at a time would keep it waiting.
_TURNS = 8


class _Pieces:
    """The numbers that no worker has taken yet, and the coming answer for each piece."""

    def __init__(self, count: int, workers: int) -> None:
        self._left, self._workers, self._lock = range(count), workers, threading.Lock()
        self.answers: list[Future[Any]] = [Future() for _ in range(count)]
        """Each is a result or an exception."""

    def take(self) -> range:
        """The next few, and fewer towards the end, so that the workers finish together."""
        with self._lock:
            size = max(len(self._left) // (_TURNS * self._workers), 1)
            taken, self._left = self._left[:size], self._left[size:]
            return taken

    def answer(self, number: int, answer: object) -> None:
        """After a failure no more are given out, since the caller will stop at that one."""
        if isinstance(answer, Exception):
            with self._lock:
                self._left = range(0)
        self.answers[number].set_result(answer)


def shared(work: Work[Result], count: int, progress: Progress) -> Iterator[Result]:
    """The results of `work` for 0, 1, 2 and so on, in order. It has to be picklable.

    This process does the first. Pieces differ widely in length, so each of the rest goes to
    whichever process is free. Closing the iterator stops the helpers.
    """
    with ExitStack() as stack:
        workers = 1
        while workers < count and _SPARE_CORES.acquire(blocking=False):
            stack.callback(_SPARE_CORES.release)
            workers += 1
        pieces = _Pieces(count, workers)
        own = chain(pieces.take(), chain.from_iterable(iter(pieces.take, range(0))))
        for _ in range(1, workers):
            stack.enter_context(_helper(work, pieces))
        for number, coming in enumerate(pieces.answers):
            while not coming.done():
                if (mine := next(own, None)) is not None:
                    pieces.answer(mine, _answer(work, mine, progress))
                elif not wait([coming], _POLL_SECONDS).done:
                    progress("Composing", number / count)
            if isinstance(answer := coming.result(), Exception):
                raise answer
            yield answer


def _answer(work: Work[Result], number: int, progress: Progress) -> Result | Exception:
    """A failure waits for its turn, after the results before it. A call to stop does not."""
    stops: list[Exception] = []

    def watched(stage: str, fraction: float) -> None:
        try:
            progress(stage, fraction)
        except Exception as stop:
            stops.append(stop)
            raise

    try:
        return work(number, watched)
    except Exception as error:
        if stops:
            raise
        return error


@contextmanager
def _helper(work: Work[Any], pieces: _Pieces) -> Iterator[None]:
    """A process that answers pieces for as long as there are any."""
    question = pickle.dumps(work)
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._help()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )

    def tell(content: bytes) -> None:
        assert process.stdin
        # If the process has gone, the next answer says so.
        with suppress(OSError):
            process.stdin.write(content)
            process.stdin.flush()

    def answer() -> object:
        assert process.stdout
        try:
            return pickle.load(process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return OSError("a process that was making a take was ended, perhaps for lack of memory")
        except Exception as error:
            return error

    def talk(numbers: range) -> None:
        assert process.stdin
        # Closing its input lets the process leave, and give back its memory.
        with suppress(OSError), process.stdin:
            tell(question)
            while numbers:
                tell(pickle.dumps(numbers))
                for number in numbers:
                    pieces.answer(number, answer())
                numbers = pieces.take()

    with process, ThreadPoolExecutor(1) as talker:
        try:
            talker.submit(talk, pieces.take())
            yield
        finally:
            process.kill()


def _help() -> None:
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    parent = os.getppid()
    reuse_freed_memory()
    work = pickle.load(sys.stdin.buffer)

    def while_wanted(stage: str, fraction: float) -> None:
        """Leave if the parent was killed. On Windows, the next answer finds that out."""
        if os.getppid() != parent:
            sys.exit()

    with suppress(EOFError):
        while True:
            for number in pickle.load(sys.stdin.buffer):
                pickle.dump(_answer(work, number, while_wanted), answers)
                answers.flush()
