"""Bounded work: a few jobs run, a few more wait, and the rest are told that the server is busy."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from vbgm.support.progress import Progress
from vbgm.v1 import service_pb2

Result = TypeVar("Result")

PROGRESS_SECONDS = 0.1


class BusyError(Exception):
    """Every place in the queue is taken."""


class StoppedError(Exception):
    """Nobody is waiting for the work any more."""


class Workers:
    """The threads that run jobs, and the places of those that wait."""

    def __init__(self, running: int, waiting: int) -> None:
        self.running, self.waiting = running, waiting
        self._pool = ThreadPoolExecutor(running, "job")
        self._lock = threading.Lock()
        self._admitted, self._idle_since = 0, time.monotonic()

    @property
    def idle_seconds(self) -> float:
        """How long there has been no job."""
        return 0.0 if self._admitted else time.monotonic() - self._idle_since

    def touch(self) -> None:
        """Start the idle time afresh: a caller is about to send a job."""
        self._idle_since = time.monotonic()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place from the first request to the last response."""
        with self._lock:
            if self._admitted >= self.running + self.waiting:
                raise BusyError
            self._admitted += 1
        try:
            yield
        finally:
            with self._lock:
                self._admitted -= 1
                self.touch()

    def run(
        self, work: Callable[[Progress], Iterable[Result]], wanted: Callable[[], bool]
    ) -> Generator[Result | service_pb2.Progress, None, None]:
        """The work's results as they come, among reports of its progress.

        Once it is not `wanted`, or this iterator is closed, the work stops at its next report, and
        has stopped by the time that this returns.
        """
        results: queue.SimpleQueue[tuple[Result] | None] = queue.SimpleQueue()
        stop, latest = threading.Event(), ("Waiting", 0.0)

        def progress(stage: str, fraction: float) -> None:
            nonlocal latest
            latest = (stage, fraction)
            if stop.is_set() or not wanted():
                raise StoppedError

        def drain() -> None:
            for result in work(progress):
                results.put((result,))

        future = self._pool.submit(drain)
        future.add_done_callback(lambda _: results.put(None))
        told = None
        try:
            while wanted():
                try:
                    item = results.get(timeout=PROGRESS_SECONDS)
                except queue.Empty:
                    if told != latest and results.empty():
                        told = latest
                        yield service_pb2.Progress(stage=told[0], fraction=told[1])
                    continue
                if item is None:
                    future.result()
                    return
                yield item[0]
            raise StoppedError
        finally:
            stop.set()
            if not future.cancel():
                wait([future])
