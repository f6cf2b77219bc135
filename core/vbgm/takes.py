"""Putting a job's files in the user's folder: whole or not at all, and never over other files."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from vbgm.cue.files import CUE_SUFFIX
from vbgm.errors import InputError
from vbgm.job import Engine, Job, Take
from vbgm.media.file import MediaFile
from vbgm.progress import Progress

# What music with no video is called.
UNTITLED = "music"


@dataclass(frozen=True)
class Destination:
    """Where takes go: ``NAME.mid`` for the first, then ``NAME.take2.mid`` and so on."""

    folder: Path
    name: str
    force: bool = False
    """Write over earlier takes, from the first. An input is still never written over."""
    source_cue: Path | None = None

    @classmethod
    def for_cue(cls, cue: Path, folder: Path | None, *, force: bool = False) -> "Destination":
        """For what is made from a cue file: beside it, unless there is a `folder`."""
        name = cue.name.removesuffix(CUE_SUFFIX) if cue.name.endswith(CUE_SUFFIX) else cue.stem
        return cls(folder or cue.parent, name, force, cue)


def deliver(
    engine: Engine, job: Job, destination: Destination, progress: Progress
) -> Iterator[Take]:
    """Run a job in a hidden folder, and move each finished take into place."""
    inputs = [job.picture.path] if isinstance(job.picture, MediaFile) else []
    # An export adds to its own cue's take, and leaves the cue file as it is.
    exported = destination.source_cue if job.brief is None else None
    names = _names(destination.name)
    with staging(destination) as folder:
        for take in engine.run(job, folder, progress):
            name, targets = _placed(take.files, destination, names, inputs, exported)
            warnings = _stale(destination.folder, name, targets)
            yield Take(targets, "\n".join([take.summary, *warnings]))


@contextmanager
def staging(destination: Destination) -> Iterator[Path]:
    """A hidden folder to work in, on the same disk as the destination."""
    try:
        destination.folder.mkdir(parents=True, exist_ok=True)
        hidden = tempfile.TemporaryDirectory(prefix=".vbgm-", dir=destination.folder)
    except OSError as error:
        raise InputError(f"cannot write in {destination.folder}: {error.strerror}") from error
    with hidden as folder:
        yield Path(folder).absolute()


def place(
    files: dict[str, Path], destination: Destination, inputs: Collection[Path]
) -> dict[str, Path]:
    """Move finished files, given by their suffix, to the first take's name that is free."""
    return _placed(files, destination, _names(destination.name), inputs, None)[1]


def _placed(
    files: dict[str, Path],
    destination: Destination,
    names: Iterator[str],
    inputs: Collection[Path],
    kept_cue: Path | None,
) -> tuple[str, dict[str, Path]]:
    for name in names:
        targets = {suffix: destination.folder / f"{name}{suffix}" for suffix in files}
        if kept_cue and _is_one_of(targets[CUE_SUFFIX], [kept_cue]):
            del targets[CUE_SUFFIX]
        if _claim(targets, inputs, force=destination.force):
            break
    _move(files, targets)
    return name, targets


def _stale(folder: Path, name: str, written: dict[str, Path]) -> list[str]:
    """Warnings of files that have a new cue's name, but that are not of that cue."""
    pattern = re.compile(re.escape(name) + r"\.(mid|wav|png|musicxml|scored\.\w+|stem-\w+\.wav)")
    left = sorted(path for path in folder.iterdir() if pattern.fullmatch(path.name))
    return [
        f"{path} is not of this take"
        for path in left
        if CUE_SUFFIX in written and path not in written.values()
    ]


def _names(name: str) -> Iterator[str]:
    numbered = re.fullmatch(r"(.+)\.take(\d+)", name)
    base, number = (numbered[1], int(numbered[2])) if numbered else (name, 1)
    yield name
    for later in count(number + 1):
        yield f"{base}.take{later}"


def _is_one_of(path: Path, others: Collection[Path | None]) -> bool:
    return path.exists() and any(other and path.samefile(other) for other in others)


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


def _move(files: dict[str, Path], targets: dict[str, Path]) -> None:
    try:
        for suffix, target in targets.items():
            files[suffix].replace(target)
    except KeyboardInterrupt:
        # Renames are instant, and a take with half its files would be worse than a late stop.
        for suffix, target in targets.items():
            if files[suffix].exists():
                files[suffix].replace(target)
        raise
