"""Putting a job's files in the user's folder: whole or not at all, and never over other files."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from vbgm.cue.files import CUE_SUFFIX
from vbgm.exporting.audition.stamps import stamps_of
from vbgm.exporting.pieces import PIECES
from vbgm.job import Engine, Job, Take
from vbgm.media.file import MediaFile
from vbgm.media.timelines.names import (
    DUCKING_SUFFIX,
    STEM_SUFFIX_PATTERN,
    TIMELINE_FORMATS,
    is_stem,
)
from vbgm.support.errors import InputError, is_disk_full
from vbgm.support.progress import Progress
from vbgm.support.scratch import scratch_folder

_AUDIO = "(wav|ogg|flac)"
_CONTAINER = "(mp4|m4v|mov|mkv|webm|avi|mxf|ts|mts|m2ts|mpg|ogv|3gp|flv|wmv)"
_TIMELINE_STEMS = "a timeline's stems"
# What each format may add to a take's name.
_SUFFIXES = {
    **{name: rf"\.{name}" for name in ("mid", "wav", "ogg", "flac", "png", "musicxml")},
    "video": rf"\.scored\.{_CONTAINER}",
    "stems": rf"\.stem-[\w-]{{1,64}}\.{_AUDIO}",
    "layers": rf"\.(layer-[a-z]{{1,16}}|{'|'.join(PIECES['layers'])})\.{_AUDIO}|\.layers\.json",
    "package": rf"\.({'|'.join(PIECES['package'])})\.wav",
    "cuesheet": r"\.cuesheet\.csv",
    "a Kdenlive project": r"\.scored\.kdenlive",
    _TIMELINE_STEMS: STEM_SUFFIX_PATTERN,
    **{
        name: rf"\.scored\.{name}|{STEM_SUFFIX_PATTERN}|{re.escape(DUCKING_SUFFIX)}"
        for name in TIMELINE_FORMATS
    },
}
# These files are played together, so one that is left from an older take would spoil the rest.
_SETS = ("stems", "layers", _TIMELINE_STEMS)


@dataclass(frozen=True)
class Destination:
    """Where takes go: ``NAME.mid`` for the first, then ``NAME.take2.mid`` and so on."""

    folder: Path
    name: str
    force: bool = False
    """Write over earlier takes, from the first. The video and `inputs` are still spared."""
    source_cue: Path | None = None
    """The cue file that is revised or exported."""
    inputs: tuple[Path, ...] = ()
    """The user's files that the job was read from, such as a tune or an edited score."""

    @classmethod
    def for_cue(cls, cue: Path, folder: Path | None, *, force: bool = False) -> "Destination":
        """For what is made from a cue file: beside it, unless there is a `folder`."""
        name = cue.name.removesuffix(CUE_SUFFIX) if cue.name.endswith(CUE_SUFFIX) else cue.stem
        return cls(folder or cue.parent, name, force, cue)


def is_take_suffix(suffix: str, formats: Collection[str]) -> bool:
    """Whether a take in these formats can have a file with this suffix."""
    return suffix == CUE_SUFFIX or any(re.fullmatch(_SUFFIXES[name], suffix) for name in formats)


def has_format(folder: Path, name: str, format_name: str) -> bool:
    """Whether the take of this name already has a file in this format."""
    suffixes = _other_files(folder, name, ())
    return any(is_take_suffix(suffix, [format_name]) for suffix in suffixes if suffix != CUE_SUFFIX)


def deliver(
    engine: Engine, job: Job, destination: Destination, progress: Progress
) -> Iterator[Take]:
    """Run a job in a hidden folder, and move each finished take into place."""
    video = [job.picture.path] if isinstance(job.picture, MediaFile) else []
    inputs = [*video, *destination.inputs]
    if job.timeline and job.timeline.document:
        media = (path for location, path in job.timeline.files.items() if not is_stem(location))
        inputs += [job.timeline.document.path, *media]
    timelines = [name for name in TIMELINE_FORMATS if name in job.formats]
    # An export adds to its own cue's take, and leaves the cue file as it is.
    exported = destination.source_cue if job.brief is None else None
    names = _names(destination.name)
    with staging(destination) as folder:
        for take in engine.run(replace(job, title=destination.name), folder, progress):
            files, finish = take.files, None
            if timelines:
                from vbgm.exporting.timelines.files import TimelineFiles

                coming = TimelineFiles(job, timelines, take.files)
                files, finish = coming.files, coming.write
            targets, warnings = _placed(files, destination, names, inputs, exported, finish)
            yield replace(take, files=targets, summary="\n".join([take.summary, *warnings]))


@contextmanager
def staging(destination: Destination) -> Iterator[Path]:
    """A hidden folder to work in, on the same disk as the destination."""
    with ExitStack() as stack:
        try:
            destination.folder.mkdir(parents=True, exist_ok=True)
            folder = stack.enter_context(scratch_folder(destination.folder, ".vbgm-"))
        except OSError as error:
            raise InputError(f"cannot write in {destination.folder}: {error.strerror}") from error
        try:
            yield folder
        except OSError as error:
            if not is_disk_full(error):
                raise
            raise InputError(
                f"the disk that holds {destination.folder.absolute()} is full;"
                " make room, or choose another folder"
            ) from error


def place(
    files: dict[str, Path], destination: Destination, inputs: Collection[Path]
) -> dict[str, Path]:
    """Move finished files, given by their suffix, to the first take's name that is free."""
    return _placed(files, destination, _names(destination.name), inputs, None)[0]


def _placed(
    files: dict[str, Path],
    destination: Destination,
    names: Iterator[str],
    inputs: Collection[Path],
    kept_cue: Path | None,
    finish: Callable[[str, dict[str, Path]], list[str]] | None = None,
) -> tuple[dict[str, Path], list[str]]:
    """Where the files went, and warnings. `finish` writes those that hold the others' names."""
    force, warnings = destination.force, []
    while True:
        name = next(names)
        targets = {suffix: destination.folder / f"{name}{suffix}" for suffix in files}
        if kept_cue and _is_one_of(targets[CUE_SUFFIX], [kept_cue]):
            del targets[CUE_SUFFIX]
        if not _claim(targets, inputs, force=force):
            continue
        others = _other_files(destination.folder, name, targets) if CUE_SUFFIX in targets else {}
        # A package has an outro too, which is no reason to take the layers away.
        own = [suffix for suffix in files if not is_take_suffix(suffix, ["package"])]
        sets = [s for s in _SETS if any(re.fullmatch(_SUFFIXES[s], suffix) for suffix in own)]
        outdated = [
            path
            for suffix, path in others.items()
            if force and is_take_suffix(suffix, sets) and not _is_one_of(path, inputs)
        ]
        if CUE_SUFFIX in targets:
            outdated += stamps_of(destination.folder, name)
        try:
            lines = finish(name, targets) if finish else []
            _swap({files[suffix]: target for suffix, target in targets.items()}, outdated)
        except BaseException as error:
            if not force and CUE_SUFFIX in targets:
                targets[CUE_SUFFIX].unlink(missing_ok=True)
            if not (force and isinstance(error, PermissionError)):
                raise
            # Windows will not move a file that a player has open. The new take is still wanted.
            force = False
            warnings.append(f"{error.filename} is in use or protected, so its take was kept")
        else:
            stale = [path for path in others.values() if path not in outdated]
            return targets, [*lines, *warnings, *(f"{path} is not of this take" for path in stale)]


def _other_files(folder: Path, name: str, targets: Collection[str]) -> dict[str, Path]:
    """Files with a take's name, by suffix, that the take will not write."""
    found = {path.name[len(name) :]: path for path in folder.glob(f"{glob.escape(name)}.*")}
    return {
        suffix: path
        for suffix, path in sorted(found.items())
        if suffix not in targets and is_take_suffix(suffix, _SUFFIXES) and path.is_file()
    }


def numbered(name: str) -> tuple[str, int]:
    """The name that a take shares with the others, and its number."""
    found = re.fullmatch(r"(.+)\.take(\d+)", name)
    return (found[1], int(found[2])) if found else (name, 1)


def _names(name: str) -> Iterator[str]:
    base, number = numbered(name)
    yield name
    for later in count(number + 1):
        yield f"{base}.take{later}"


def _is_one_of(path: Path, others: Collection[Path]) -> bool:
    return path.exists() and any(each.exists() and path.samefile(each) for each in others)


def _claim(targets: dict[str, Path], inputs: Collection[Path], *, force: bool) -> bool:
    """Whether these names may be used. Creating the cue file keeps another process off them."""
    if force:
        return not any(_is_one_of(path, inputs) or path.is_dir() for path in targets.values())
    if any(path.exists() or path.is_symlink() for path in targets.values()):
        return False
    try:
        if CUE_SUFFIX in targets:
            targets[CUE_SUFFIX].touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _swap(targets: dict[Path, Path], outdated: Collection[Path]) -> None:
    """Move each file to its target, and remove `outdated`; or fail, and change nothing.

    Every old file leaves before any new one comes, so that even a kill cannot mix two takes.
    """
    old = [path for path in (*targets.values(), *outdated) if path.exists() or path.is_symlink()]
    moves = [(path, next(iter(targets)).with_name(f"old{n}")) for n, path in enumerate(old)]
    moves += targets.items()
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source) and os.path.lexists(target):
                target.replace(source)
        raise
    for _, set_aside in moves[: len(old)]:
        with suppress(OSError):
            set_aside.unlink()
