"""Work on a stream of arrays or frames, which libraries do without Python's lock."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# Linux can confine a process to some of the machine's cores.
USABLE_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
# More than this would mostly wait for the lock, between the libraries' calls.
THREADS = min(USABLE_CORES, 4)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our matrices are small, so more threads would only spin, on cores that have other work."""
    with threadpool_limits(1, "blas"):
        yield


def mapped_ahead(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int = THREADS
) -> Iterator[Result]:
    """Like `Executor.map`, but it takes only `ahead` items more than its caller has used."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
