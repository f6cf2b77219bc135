"""The next take, composed while the user is listening to this one, so that it is there at once."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from vbgm import pipeline
from vbgm.cue.score import Cue
from vbgm.exporting.destination import Destination, place
from vbgm.inputs.requests import revise_request
from vbgm.job import Take
from vbgm.studio.tasks import CancelledError, Tasks
from vbgm.support.progress import Progress
from vbgm.support.scratch import scratch_folder

# A longer cue would keep a core busy for many seconds after every change, mostly for nothing.
MAX_SECONDS = 600.0


@dataclass
class _Draft:
    cue: Cue
    folders: ExitStack = field(default_factory=ExitStack)
    take: Future[Take] = field(default_factory=Future)
    progress: Progress | None = None
    """That of the task which has asked for it. From then on it gives way to nothing."""


class NextTake:
    """What ``vbgm revise`` with no options would make of one cue. It is in no history yet."""

    def __init__(self, tasks: Tasks, scratch: Path) -> None:
        self._tasks, self._scratch = tasks, scratch
        self._lock, self._thread = threading.Lock(), ThreadPoolExecutor(1)
        self._draft: _Draft | None = None

    def prepare(self, cue: Cue) -> None:
        """Start on this cue's, in place of any other's."""
        with self._lock:
            old = self._draft
            if self._tasks.closed or (old and old.cue is cue):
                return
            if old:
                self._thread.submit(old.folders.close)
            self._draft = _Draft(cue) if cue.rhythm.duration_seconds <= MAX_SECONDS else None
            if self._draft:
                self._draft.take = self._thread.submit(self._compose, self._draft)

    def deliver(self, cue: Cue, destination: Destination, progress: Progress) -> Take | None:
        """Finish it and put it in its place, if it is this cue's."""
        with self._lock:
            draft = self._draft
            if not (draft and draft.cue is cue):
                return None
            self._draft, draft.progress = None, progress
        self._tasks.wake()
        with draft.folders:
            take = draft.take.result()
            return replace(take, files=place(take.files, destination, ()))

    def close(self) -> None:
        """Wait for the work to stop, once the tasks are closed."""
        with self._lock:
            draft, self._draft = self._draft, None
        self._thread.shutdown()
        if draft:
            draft.folders.close()

    def _compose(self, draft: _Draft) -> Take:
        def while_wanted(stage: str, fraction: float) -> None:
            self._tasks.give_way(until=lambda: self._draft is not draft)
            with self._lock:
                progress, dropped = draft.progress, self._draft is not draft
            if progress:
                progress(stage, fraction)
            elif dropped:
                raise CancelledError

        while_wanted("Starting", 0)
        folder = draft.folders.enter_context(scratch_folder(self._scratch, "take-"))
        job = replace(revise_request(draft.cue, {}).job, formats=())
        (take,) = pipeline.run(job, folder, while_wanted)
        return take
