"""Work that takes a while: its progress, its cancelling, and what the user is told if it fails."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from vbgm.studio.wording import in_plain_words
from vbgm.support.errors import InputError, describe_error
from vbgm.support.progress import Progress

# A change must not have to wait behind exports, a new cut and a copy of the picture.
_AT_ONCE = 8
_KEPT_NOTICES = 5


class CancelledError(Exception):
    """Raised from a task's progress, which unwinds its work."""


@dataclass
class Task:
    """One piece of work, as the page shows it."""

    id: int
    project: str
    title: str
    stage: str = "Waiting"
    fraction: float = 0.0
    cancelled: bool = False


@dataclass(frozen=True)
class Notice:
    """A task that did not finish."""

    id: int
    project: str
    title: str
    text: str
    failed: bool


class Tasks:
    """All the work of one studio. `version` rises whenever there is something new to show."""

    def __init__(self, folder: Path) -> None:
        self.version = 0
        self.running: dict[int, Task] = {}
        self.notices: dict[int, Notice] = {}
        self.closed = False
        self._folder, self._versions, self._ids = folder, count(1), count(1)
        self._threads = ThreadPoolExecutor(_AT_ONCE)
        self._turn, self._urgent = threading.Condition(), 0

    def changed(self) -> None:
        """Tell every page to look again."""
        with self._turn:
            self.version = next(self._versions)

    def start(
        self,
        project: str,
        title: str,
        work: Callable[[Progress], object],
        finally_: Callable[[], object] = lambda: None,
    ) -> None:
        """Do some work on another thread. `finally_` is called once its outcome can be shown."""
        task = Task(next(self._ids), project, title)
        self.running[task.id] = task
        self.changed()
        self._threads.submit(self._run, task, work, finally_)

    def cancel(self, task_id: int) -> None:
        """Stop a task when it next reports its progress, or take its notice away."""
        if task := self.running.get(task_id):
            task.cancelled = True
        self.notices.pop(task_id, None)
        self.changed()

    @contextmanager
    def urgently(self) -> Iterator[None]:
        """While somebody is waiting to hear this, work that calls `give_way` stands still.

        Threads share Python's lock, so a busy one slows the others by far more than its share.
        """
        with self._turn:
            self._urgent += 1
        try:
            yield
        finally:
            with self._turn:
                self._urgent -= 1
                self._turn.notify_all()

    def give_way(self, until: Callable[[], bool] = lambda: False) -> None:
        """Wait until nothing is urgent, or `until` is true after a call to `wake`."""
        with self._turn:
            self._turn.wait_for(lambda: not self._urgent or until())

    def wake(self) -> None:
        """Have the work that is giving way look again at whether it should."""
        with self._turn:
            self._turn.notify_all()

    def polite(self, progress: Progress) -> Progress:
        """Progress that also gives way."""

        def report(stage: str, fraction: float) -> None:
            progress(stage, fraction)
            self.give_way()

        return report

    def close(self) -> None:
        """Cancel everything, and wait until it has cleared up."""
        self.closed = True
        self._threads.shutdown()

    def explained(self, error: BaseException) -> str:
        """An error in the page's words, with no hidden folder and no option of a command in it."""
        if not isinstance(error, InputError | OSError):
            logging.getLogger(__name__).error("A fault in vbgm", exc_info=error)
            return f"vbgm has a fault: {error!r}. The window that started the studio has more"
        return in_plain_words(describe_error(error), self._folder)

    def _run(
        self, task: Task, work: Callable[[Progress], object], finally_: Callable[[], object]
    ) -> None:
        def progress(stage: str, fraction: float) -> None:
            if task.cancelled or self.closed:
                raise CancelledError
            if (stage, int(100 * fraction)) != (task.stage, int(100 * task.fraction)):
                task.stage, task.fraction = stage, fraction
                self.changed()

        try:
            progress("Starting", 0)
            work(progress)
        except CancelledError:
            self._tell(task, "Cancelled. Nothing was lost", failed=False)
        except Exception as error:
            self._tell(task, self.explained(error), failed=True)
        finally:
            del self.running[task.id]
            self.changed()
            finally_()

    def _tell(self, task: Task, text: str, *, failed: bool) -> None:
        notices = [*self.notices.values(), Notice(task.id, task.project, task.title, text, failed)]
        self.notices = {notice.id: notice for notice in notices[-_KEPT_NOTICES:]}
