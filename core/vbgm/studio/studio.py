"""What the page can ask of the studio, whatever carries the question."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from vbgm.cue.files import CUE_SUFFIX
from vbgm.exporting.audition.sources import find_video, read_entries
from vbgm.exporting.destination import Destination, numbered, staging
from vbgm.job import UNTITLED
from vbgm.studio.history import Entry, History
from vbgm.studio.listening import CHUNK_SAMPLES, Listening, Sound
from vbgm.studio.next_take import NextTake
from vbgm.studio.pictures import picture_among
from vbgm.studio.previews import Previews, read_sound
from vbgm.studio.project import SUFFIX, Project, Projects, described, number_of
from vbgm.studio.tasks import Tasks
from vbgm.studio.uploads import Uploads
from vbgm.studio.views import Json, project_view, take_view
from vbgm.studio.work import Work, dropped_picture, keep_picture
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress


@contextmanager
def open_studio(folder: Path) -> Iterator["Studio"]:
    """A studio whose projects are in a folder. At the end, its work is cancelled and cleared up."""
    with staging(Destination(folder, UNTITLED)) as scratch:
        studio = Studio(folder.resolve(), scratch.resolve())
        try:
            yield studio
        finally:
            studio.tasks.close()
            studio.listening.close()
            studio.next_take.close()


class Studio:
    """Any thread may call it."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.projects, self.uploads, self.tasks = Projects(folder), Uploads(scratch), Tasks(folder)
        self.listening, self.previews = Listening(self.tasks, scratch), Previews(self.tasks)
        self.next_take = NextTake(self.tasks, scratch)
        self._run = secrets.token_hex(8)
        self.opening = next(iter(self.projects.all()), None)
        """The project that a page shows unless its address names another."""

    def open_file(self, path: Path) -> None:
        """Go on with the project of a video or a timeline, or start one. A cue becomes a take."""
        path = path.resolve()
        if path.parent.suffix == SUFFIX and self.projects.at(path.parent).holds(path):
            self.opening = self.projects.at(path.parent)
            self.select(self.opening, number_of(path))
        elif path.suffix == SUFFIX and path.is_dir():
            self.opening = self.projects.at(path)
        elif path.name.endswith(CUE_SUFFIX):
            self.opening = self._from_cue(path)
        else:
            self.opening = self._project_of(path) or self._create(picture_among([path]))
            if not self.opening.history.entries:
                self.start(self.opening, Work.score, {"title": "First ideas"})

    def create(self, asked: Json) -> Project:
        """Start a project on the ``picture`` that was dropped, or on a duration, and score it."""
        if drop := asked.get("picture"):
            project = self.projects.create(dropped_picture(self.uploads, drop)[0].stem)
            picture = project.picture_files(keep_picture(project, self.uploads, drop))
            project.update(lambda history: replace(history, picture=picture))
        else:
            project = self._create([])
        self.opening = project
        self.start(project, Work.score, asked)
        return project

    def start(
        self, project: Project, job: Callable[[Work, Progress], None], asked: Json
    ) -> Future[int]:
        """Start a job. The answer is the number of its first take, or 0 if it makes none."""
        made = Future[int]()
        # A page that is closed stops waiting, which must not cancel the answer.
        made.set_running_or_notify_cancel()
        answer = partial(_answer, made)
        work = Work(project, asked, self.uploads, self.tasks, self.next_take, answer)
        self.tasks.start(project.id, work.title, partial(job, work), lambda: answer(0))
        return made

    def select(self, project: Project, take: int) -> None:
        """Make a take the one that is heard and changed."""
        project.update(lambda history: replace(history, current=history.entry(take).number))
        self.tasks.changed()

    def star(self, project: Project, take: int, *, starred: bool) -> None:
        """Mark a take, or take the mark away."""
        project.update(lambda old: old.with_entry(replace(old.entry(take), starred=starred)))
        self.tasks.changed()

    def state(self, project: Project | None) -> Json:
        """All that can change. `version` is read first, so that no change goes untold."""
        version, own = self.tasks.version, project.id if project else ""
        state = {
            "run": self._run,
            "version": version,
            "folder": str(self.projects.folder),
            "opening": self.opening and self.opening.id,
            "projects": [{"id": each.id, "name": each.name} for each in self.projects.all()],
            "tasks": [asdict(t) for t in [*self.tasks.running.values()] if t.project == own],
            "notices": [asdict(n) for n in [*self.tasks.notices.values()] if n.project == own],
            "project": project and project_view(project),
        }
        if project:
            if not project.history.entries:
                # It is made while the picture is being watched, to be there with the first take.
                self.previews.video(project, project.history.picture)
            self.listening.put_first((own, project.history.current or 0))
            sounds = self.listening.sounds_of(own)
            # With other work going on, there is no core to spare for this.
            sound = sounds.get(project.history.current or 0)
            if sound and sound.heard and not self.tasks.running:
                self.next_take.prepare(sound.cue)
            state["media"] = {
                entry.number: self._media(project, entry, sounds[entry.number])
                for entry in project.history.entries
                if entry.number in sounds
            }
        return state

    def take(self, project: Project, number: int) -> Json:
        """A take's notes and directions, and how to play it."""
        with self.tasks.urgently():
            entry, sound = project.history.entry(number), self._sound(project, number)
            media = self._media(project, entry, sound)
            return take_view(sound.cue) | {"number": number, "media": media}

    def chunk(self, project: Project, number: int, index: int, *, spare: bool = False) -> bytes:
        """32-bit floats: each part's left and right channel in turn, and last the video's own.

        Nobody is waiting to hear a `spare` one.
        """
        if spare:
            self.tasks.give_way()
        with nullcontext() if spare else self.tasks.urgently():
            sound = self._sound(project, number)
            wanted = range(index * CHUNK_SAMPLES, (index + 1) * CHUNK_SAMPLES)
            if wanted.start >= sound.plan.file_samples:
                raise InputError("that is past the end of the take")
            picture = project.history.entry(number).picture
            own = read_sound(self.previews.sound(project, picture, sound.cue), wanted)
            return np.concatenate([self.listening.chunk(sound, wanted), own[None]]).tobytes()

    def _sound(self, project: Project, number: int) -> Sound:
        parent = project.history.entry(number).parent
        return self.listening.sound((project.id, number), project.cue(number), parent)

    def _media(self, project: Project, entry: Entry, sound: Sound) -> Json:
        video = self.previews.video(project, entry.picture)
        own = self.previews.sound(project, entry.picture, sound.cue)
        return {
            "version": f"{sound.version}/{own.id if own.path else ''}",
            "estimated": sound.gains is None,
            "exact": sound.exact,
            "problem": sound.problem,
            "picture": video.id if video.path else "",
            "preparing": not video.finished,
            "hasSound": bool(own.path) or own.failed or not own.finished,
            "soundFailed": own.failed,
            "trouble": project.trouble_with(entry.picture),
        }

    def _project_of(self, path: Path) -> Project | None:
        for project in self.projects.all():
            with suppress(InputError):
                if project.paths_of(project.history.picture) == [path]:
                    return project
        return None

    def _create(self, paths: list[Path], name: str = UNTITLED) -> Project:
        project = self.projects.create(paths[0].stem if paths else name)
        project.update(lambda _: History(picture=project.picture_files(paths)))
        return project

    def _from_cue(self, path: Path) -> Project:
        (take,) = read_entries([path])
        assert take.cue
        video = find_video([take], None)
        project = self._create([video.file.path.resolve()] if video else [], numbered(take.name)[0])
        shutil.copyfile(path, project.folder / f"{project.name}{CUE_SUFFIX}")
        picture = project.history.picture
        entry = Entry(1, f"Opened {path.name}", *described(take.cue), picture=picture)
        project.add(entry, lambda history: replace(history, current=1))
        return project


def _answer(future: Future[int], answer: int) -> None:
    if not future.done():
        future.set_result(answer)
