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
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from vbgm.support.progress import Progress
from vbgm.support.threads import USABLE_CORES

Result = TypeVar("Result")
Work = Callable[[int, Progress], Result]

# Each helper is a process of up to 400 MB. All of this process's jobs share them.
MAX_HELPERS = 3
_SPARE_CORES = threading.Semaphore(min(USABLE_CORES - 1, MAX_HELPERS))
_POLL_SECONDS = 0.05


def shared(work: Work[Result], count: int, progress: Progress) -> Iterator[Result]:
    """The results of `work` for 0, 1, 2 and so on, in order. It has to be picklable.

    This process does the first and its share of the rest. Closing the iterator stops the helpers.
    """
    with ExitStack() as stack:
        workers, answers = 1, {}
        while workers < count and _SPARE_CORES.acquire(blocking=False):
            stack.callback(_SPARE_CORES.release)
            workers += 1
        for first in range(1, workers):
            answers.update(stack.enter_context(_helper(work, range(first, count, workers))))
        for number in range(count):
            if number not in answers:
                yield work(number, progress)
                continue
            while not wait([answers[number]], _POLL_SECONDS).done:
                progress("Composing", number / count)
            if isinstance(answer := answers[number].result(), Exception):
                raise answer
            yield answer


@contextmanager
def _helper(work: Work[Any], numbers: range) -> Iterator[dict[int, Future[Any]]]:
    """A process at work, and its coming answers, each of which is a result or an exception."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._help()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )

    def ask() -> None:
        assert process.stdin
        with process.stdin:
            pickle.dump((work, numbers), process.stdin)

    def answer() -> Any:
        assert process.stdout
        try:
            return pickle.load(process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return OSError("a process that was making a take was ended, perhaps for lack of memory")

    with process, ThreadPoolExecutor(1) as talker:
        try:
            talker.submit(ask)
            yield {number: talker.submit(answer) for number in numbers}
        finally:
            process.kill()


def _help() -> None:
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    parent = os.getppid()
    work, numbers = pickle.load(sys.stdin.buffer)

    def while_wanted(stage: str, fraction: float) -> None:
        """Leave if the parent was killed. On Windows, the next answer finds that out."""
        if os.getppid() != parent:
            sys.exit()

    for number in numbers:
        try:
            answer = work(number, while_wanted)
        except Exception as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()
