"""A project: a folder ``NAME.studio`` with a cue file for each take, and their history."""

import glob
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.score import Cue
from vbgm.exporting.destination import Destination, numbered
from vbgm.exporting.report import character, keys_and_pace
from vbgm.studio.history import (
    FILE_NAME,
    DamagedHistoryError,
    Entry,
    History,
    PictureFiles,
    read_history,
    write_history,
)
from vbgm.support import cache
from vbgm.support.errors import InputError

SUFFIX = ".studio"
# A take's longest suffix must still fit a file's name, in which a letter may take four bytes.
_MAX_NAME_LETTERS = 50
# Those that are being compared, and a few to undo to.
_KEPT_CUES = 8


class Project:
    """Any thread may use one. So may another studio, since a changed history is read again."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name.removesuffix(SUFFIX)
        self.id = cache.digest(repr(folder))
        self._lock = threading.RLock()
        self._history, self._files = History(), dict[int, Path]()
        self._stamp: str | None = None

    @property
    def history(self) -> History:
        """As it is on disk."""
        with self._lock:
            if (stamp := cache.stamp(self.folder / FILE_NAME)) != self._stamp:
                self._history, self._stamp = self._read(), stamp
            return self._history

    @property
    def used(self) -> float:
        """When it was last worked on, in seconds since 1970."""
        return self.folder.stat().st_mtime

    def update(self, change: Callable[[History], History]) -> None:
        """Change the history, and save it."""
        with self._lock:
            changed = change(self.history)
            write_history(changed, self.folder / FILE_NAME)
            self._history, self._stamp = changed, cache.stamp(self.folder / FILE_NAME)

    def cue_path(self, number: int) -> Path:
        """A take's file."""
        with self._lock:
            # Reading the history brings the files up to date.
            entry = self.history.entry(number)
            return self._files[entry.number]

    def cue(self, number: int) -> Cue:
        """A take's music."""
        return cue_at(self.cue_path(number))

    def destination(self) -> Destination:
        """New takes are numbered on from the last, and named as it is if the folder was renamed."""
        with self._lock:
            last = max((entry.number for entry in self.history.entries), default=0)
            if last:
                return Destination.for_cue(self._files[last], None)
        return Destination(self.folder, self.name)

    def add(self, entry: Entry, change: Callable[[History], History]) -> None:
        """Enter a take whose cue file is in the folder, together with another change."""
        with self._lock:
            # Reading the folder again finds its file, and any that a command has put there.
            self._stamp = None
            self.update(lambda history: change(history.with_entry(entry)))

    def picture_files(self, paths: Sequence[Path]) -> PictureFiles:
        """How a take refers to its picture."""
        inside = [path.is_relative_to(self.folder) for path in paths]
        names = (
            path.relative_to(self.folder).as_posix() if own else str(path)
            for path, own in zip(paths, inside, strict=True)
        )
        outside = (path.stat() for path, own in zip(paths, inside, strict=True) if not own)
        stamp = " ".join(f"{facts.st_size}:{facts.st_mtime:.2f}" for facts in outside)
        return PictureFiles(tuple(names), stamp)

    def paths_of(self, picture: PictureFiles) -> list[Path]:
        """The reverse of `picture_files`."""
        return [self.folder / path for path in picture.paths]

    def trouble_with(self, picture: PictureFiles) -> str:
        """``missing``, ``changed`` since its music was made, or nothing."""
        paths = self.paths_of(picture)
        if not all(path.exists() for path in paths):
            return "missing"
        return "changed" * (self.picture_files(paths).stamp != picture.stamp)

    def new_folder(self, parent: str, name: str) -> Path:
        """An empty folder inside the project's folder `parent`."""
        (self.folder / parent).mkdir(exist_ok=True)
        return _new_folder(self.folder / parent, name)

    def holds(self, path: Path) -> bool:
        """Whether a cue file is one of the takes."""
        return path in self._take_files().values()

    def _take_files(self) -> dict[int, Path]:
        """Takes share one name. A file with another, such as "film copy", is none of them."""
        by_name: dict[str, dict[int, Path]] = defaultdict(dict)
        for path in self.folder.glob(f"*{glob.escape(CUE_SUFFIX)}"):
            name, number = numbered(path.name.removesuffix(CUE_SUFFIX))
            by_name[name][number] = path
        ranked = sorted(by_name, key=lambda name: (-len(by_name[name]), name != self.name, name))
        return by_name[ranked[0]] if ranked else {}

    def _read(self) -> History:
        """The cue files are what counts: one that a killed studio or a command left is taken in."""
        path = self.folder / FILE_NAME
        try:
            history = read_history(path)
        except DamagedHistoryError:
            path.replace(path.with_suffix(".damaged"))
            history = History()
        self._files = self._take_files()
        entries = tuple(each for each in history.entries if each.number in self._files)
        picture = entries[-1].picture if entries else history.picture
        for number in sorted(self._files.keys() - {each.number for each in entries}):
            with suppress(InputError):
                words = described(cue_at(self._files[number]))
                entries += (Entry(number, "Found in the folder", *words, picture=picture),)
        numbers = [each.number for each in entries]
        return replace(
            history,
            entries=entries,
            current=history.current if history.current in numbers else max(numbers, default=None),
            approaches=tuple(each for each in history.approaches if each in numbers),
        )


class Projects:
    """Those in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[Path, Project] = {}

    def all(self) -> list[Project]:
        """From the one that was worked on last."""
        found = []
        for path in self.folder.glob(f"*{SUFFIX}"):
            with suppress(OSError):
                if (path / FILE_NAME).is_file() or any(path.glob(f"*{CUE_SUFFIX}")):
                    found.append((self.at(path).used, self.at(path)))
        return [project for _, project in sorted(found, key=lambda each: -each[0])]

    def at(self, folder: Path) -> Project:
        """The project in a folder."""
        return self._open.setdefault(folder, Project(folder))

    def with_id(self, wanted: str) -> Project:
        """The page knows a project only by this, so it can name no other folder."""
        for project in [*self._open.values()] or self.all():
            if project.id == wanted and project.folder.is_dir():
                return project
        raise InputError("that project is not in the studio's folder")

    def create(self, name: str) -> Project:
        """An empty project, named after its picture."""
        name = re.sub(r"\.(take\d+)$", r" \1", name[:_MAX_NAME_LETTERS]).strip(". ") or "music"
        return self.at(_new_folder(self.folder, name, SUFFIX))


def number_of(path: Path) -> int:
    """The number of the take that a cue file holds."""
    return numbered(path.name.removesuffix(CUE_SUFFIX))[1]


def described(cue: Cue) -> tuple[str, str]:
    """The character and the facts of a take's entry."""
    kind = re.sub("^changing (.*)", r"\1, in changing moods", character(cue))
    return kind.capitalize(), " · ".join(reversed(keys_and_pace(cue)))


def cue_at(path: Path, known: Cue | None = None) -> Cue:
    """A cue file, read only once while it is in use, and not at all if its content is `known`."""
    kept = _kept_for(path, cache.stamp(path))
    if not kept:
        kept.append(known or read_cue(path))
    return kept[0]


@lru_cache(_KEPT_CUES)
def _kept_for(path: Path, stamp: str) -> list[Cue]:
    return []


def _new_folder(parent: Path, name: str, suffix: str = "") -> Path:
    numbers = count(1)
    while True:
        number = next(numbers)
        with suppress(FileExistsError):
            (folder := parent / f"{name}{f' ({number})' * (number > 1)}{suffix}").mkdir()
            return folder
