"""The studio's jobs: the commands' own requests, with their takes entered in a project."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vbgm import pipeline
from vbgm.cue.brief import Brief
from vbgm.cue.files import CUE_SUFFIX
from vbgm.cue.score import Cue
from vbgm.exporting.destination import Destination
from vbgm.exporting.report import summary
from vbgm.inputs import requests
from vbgm.job import Take, known_formats
from vbgm.media.timelines.names import TIMELINE_FORMATS
from vbgm.revision.changes import NOTHING_CHANGED
from vbgm.revision.losses import DROPPED
from vbgm.studio.changes import Json, values_of
from vbgm.studio.history import Entry, History, PictureFiles
from vbgm.studio.next_take import NextTake
from vbgm.studio.pictures import picture_among
from vbgm.studio.project import Project, cue_at, described, number_of
from vbgm.studio.tasks import Tasks
from vbgm.studio.uploads import Uploads
from vbgm.studio.wording import in_plain_words
from vbgm.support.errors import InputError
from vbgm.support.limits import MAX_TAKES
from vbgm.support.progress import Progress

APPROACHES = 3
EXPORTS, SOURCES = "exports", "sources"
REMARKS = "Please note.txt"
"""What the user should know of an export, if there is anything."""
_MAX_TITLE_LETTERS = 200
# Every export states its loudness, which is nothing to warn of.
_USUAL_LEVEL = "Music at "
_FORMATS_WITH_PICTURE = frozenset({"video", "png", *TIMELINE_FORMATS})


@dataclass(frozen=True)
class Work:
    """One request of the page's. `asked` is as `vbgm.studio.changes.values_of` takes it."""

    project: Project
    asked: Json
    uploads: Uploads
    tasks: Tasks
    next_take: NextTake
    made: Callable[[int], object]
    """Called with the number of a new take to hear, though more may follow."""

    @property
    def title(self) -> str:
        """What the history calls it."""
        return str(self.asked.get("title") or "Change")[:_MAX_TITLE_LETTERS]

    def score(self, progress: Progress) -> None:
        """Compose a project's first takes, one for each approach."""
        paths = self.project.paths_of(self.project.history.picture)
        picture = self.project.picture_files(paths)
        values = self._values("score", Brief()) | {"takes": APPROACHES}
        request = requests.score_request(
            paths[0] if paths else None, values | ({"video": paths[1:]} if paths[1:] else {})
        )
        requests.fetch_sight(request.job, values, progress)
        takes = self._delivered(request, self.tasks.polite(progress))
        first = self._enter(next(takes), None, picture, offered=True)
        for take in takes:
            self._enter(take, None, picture, beside=first)

    def change(self, progress: Progress) -> None:
        """Revise the ``take``, for a new ``picture`` if there is one.

        With ``approaches``, the revision is offered beside two other approaches to the same brief.
        """
        parent = self._entry()
        cue, picture = self.project.cue(parent.number), parent.picture
        values, offered = self._values("revise", cue.brief), bool(self.asked.get("approaches"))
        if drop := self.asked.get("picture"):
            values["video"] = keep_picture(self.project, self.uploads, drop)
        elif self.asked.get("refit"):
            values["video"] = self.project.paths_of(picture)
        if "video" in values or "duration" in values:
            picture = self.project.picture_files(values.get("video", ()))
        if values.keys() & {"audio_track", "markers"} and self._has(picture):
            # These choose among what the picture holds, so it is read again.
            values.setdefault("video", self.project.paths_of(picture))
        first = self._enter(
            self._revised(cue, values, progress), parent.number, picture, offered=offered
        )
        if self.project.trouble_with(parent.picture) == "missing":
            self._relink(parent, first)
        if offered:
            self._other_approaches(first, progress)

    def export(self, progress: Progress) -> None:
        """Write the ``take`` in a new folder."""
        entry = self._entry()
        cue = self.project.cue(entry.number)
        values = self._values("export", cue.brief)
        formats = known_formats(values.get("formats", ()))
        if self._has(entry.picture) and not _FORMATS_WITH_PICTURE.isdisjoint(formats):
            values["video"] = self.project.paths_of(entry.picture)
        request = requests.export_request(cue, values)
        folder = self.project.new_folder(EXPORTS, f"take {entry.number}")
        try:
            destination = Destination(folder, self.project.name)
            (take,) = request.deliver(pipeline, destination, self.tasks.polite(progress))
            if remarks := [n for n in self._news(take, cue) if not n.startswith(_USUAL_LEVEL)]:
                (folder / REMARKS).write_text("\n".join([*remarks, ""]), "utf-8", "replace")
        finally:
            with suppress(OSError):
                folder.rmdir()

    def _revised(self, cue: Cue, values: dict[str, Any], progress: Progress) -> Take:
        if not values:
            with self.tasks.urgently():
                if ready := self.next_take.deliver(cue, self.project.destination(), progress):
                    return ready
        request = requests.revise_request(cue, values)
        requests.fetch_sight(request.job, values, progress)
        # Watching a new cut takes too long to hold everything else up.
        with nullcontext() if "video" in values else self.tasks.urgently():
            (take,) = self._delivered(request, progress)
        return take

    def _other_approaches(self, first: Entry, progress: Progress) -> None:
        cue = self.project.cue(first.number)
        own = cue.brief.approach or 1
        start, offered = own - (own - 1) % APPROACHES, [cue.score]
        # A revision keeps its genre where it can, so it may already be one of the later approaches.
        for approach in range(start, min(start + APPROACHES, MAX_TAKES) + 1):
            if len(offered) == APPROACHES or first.number not in self.project.history.approaches:
                break
            if approach == own:
                continue
            request = requests.revise_request(cue, {"approach": approach})
            (take,) = self._delivered(request, self.tasks.polite(progress))
            if (score := cue_at(take.files[CUE_SUFFIX], take.cue).score) in offered:
                take.files[CUE_SUFFIX].unlink()
            else:
                offered.append(score)
                self._enter(take, first.parent, first.picture, beside=first)

    def _relink(self, lost: Entry, found: Entry) -> None:
        """If a missing picture has been found again, every take that had it gets it back."""
        old, new = (self.project.cue(each.number).rhythm for each in (lost, found))
        same = (old.duration_seconds, old.cuts) == (new.duration_seconds, new.cuts)
        if same and found.picture.paths:
            self.project.update(lambda history: history.relinked(lost.picture, found.picture))
            self.tasks.changed()

    def _has(self, picture: PictureFiles) -> bool:
        return bool(picture.paths) and not self.project.trouble_with(picture)

    def _news(self, take: Take, cue: Cue) -> tuple[str, ...]:
        """What a command would have said, beyond describing the cue."""
        usual = {*summary(cue).splitlines(), NOTHING_CHANGED}
        # A hit or a scene that the user has just moved away is no loss to be told of.
        own_doing = (DROPPED,) if self.asked.get("hit") or self.asked.get("scene") else ()
        return tuple(
            in_plain_words(line, self.project.folder.parent)
            for line in take.summary.splitlines()
            if line not in usual and not line.startswith(own_doing)
        )

    def _entry(self) -> Entry:
        return self.project.history.entry(self.asked.get("take", 0))

    def _values(self, command: str, brief: Brief) -> dict[str, Any]:
        return values_of(self.asked, command, brief, self.uploads)

    def _delivered(self, request: requests.Request, progress: Progress) -> Iterator[Take]:
        """Only cue files are written. A take's sound is played as it is listened to."""
        request = replace(request, job=replace(request.job, formats=()))
        return request.deliver(pipeline, self.project.destination(), progress)

    def _enter(
        self,
        take: Take,
        parent: int | None,
        picture: PictureFiles,
        *,
        offered: bool = False,
        beside: Entry | None = None,
    ) -> Entry:
        """An `offered` take starts a row of approaches. One `beside` it joins the row, unheard."""
        path = take.files[CUE_SUFFIX]
        cue, number = cue_at(path, take.cue), number_of(path)
        entry = Entry(number, self.title, *described(cue), self._news(take, cue), parent, picture)

        def change(history: History) -> History:
            row = history.approaches
            if not beside:
                return replace(history, current=number, approaches=(number,) if offered else row)
            # A later request may have started a row of its own.
            return replace(history, approaches=(*row, number) if beside.number in row else row)

        self.project.add(entry, change)
        self.tasks.changed()
        self.made(number)
        return entry


def keep_picture(project: Project, uploads: Uploads, drop: str) -> list[Path]:
    """Move a drop into a project, and return its picture. One with no picture is thrown away."""
    paths, waiting = dropped_picture(uploads, drop), uploads.folder_of(drop)
    folder = project.new_folder(SOURCES, paths[0].stem[:50].strip(". ") or "picture")
    for path in waiting.iterdir():
        shutil.move(path, folder)
    return [folder / path.relative_to(waiting) for path in paths]


def dropped_picture(uploads: Uploads, drop: str) -> list[Path]:
    """The picture in a drop. If there is none, the copies are of no use, and are removed."""
    try:
        return picture_among(uploads.files_of(drop))
    except InputError:
        uploads.discard(drop)
        raise
