"""Independent pieces of work, shared among the machine's spare cores."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack
from typing import TypeVar

# Unlike the standard library's, these processes do not run the user's script again.
from joblib.externals.loky import ProcessPoolExecutor, cpu_count

from vbgm.progress import Progress, no_progress

Result = TypeVar("Result")

# Each helper is a process of up to 400 MB. All of this process's jobs share them.
MAX_HELPERS = 3
_SPARE_CORES = threading.Semaphore(min(cpu_count() - 1, MAX_HELPERS))
_POLL_SECONDS = 0.05
# A helper whose parent was killed leaves after this long.
_IDLE_SECONDS = 5


def shared(
    work: Callable[[int, Progress], Result], count: int, progress: Progress
) -> Iterator[Result]:
    """The results of `work` for 0, 1, 2 and so on, in order. It has to be picklable.

    This process does the first and its share of the rest. Closing the iterator stops the helpers.
    """
    with ExitStack() as stack:
        helpers, futures = 0, {}
        while helpers < count - 1 and _SPARE_CORES.acquire(blocking=False):
            stack.callback(_SPARE_CORES.release)
            helpers += 1
        if helpers:
            pool = ProcessPoolExecutor(
                helpers,
                timeout=_IDLE_SECONDS,
                initializer=signal.signal,
                initargs=(signal.SIGINT, signal.SIG_IGN),
            )
            stack.callback(pool.shutdown, kill_workers=True)
            theirs = (number for number in range(count) if number % (helpers + 1))
            futures = {number: pool.submit(work, number, no_progress) for number in theirs}
        for number in range(count):
            if number not in futures:
                yield work(number, progress)
                continue
            while not wait([futures[number]], _POLL_SECONDS).done:
                progress("Composing", number / count)
            yield futures[number].result()
