"""A project's pictures as the page plays them: a video that browsers show, and its own sound."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import sample_at
from vbgm.audio.wav import PLAIN, read_blocks, wav_writer
from vbgm.cue.score import Cue
from vbgm.exporting.audition.proxy import browsers_show, write_quick_proxy
from vbgm.exporting.video.soundtrack import own_sound
from vbgm.inputs.pictures import given_picture
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples
from vbgm.media.source import probe
from vbgm.media.timelines.sound import mixed_sound
from vbgm.media.timelines.timeline import Timeline
from vbgm.studio.history import PictureFiles
from vbgm.studio.project import Project
from vbgm.studio.tasks import Tasks
from vbgm.support import cache
from vbgm.support.progress import Progress
from vbgm.support.scratch import scratch_folder

FOLDER = "previews"

_Maker = Callable[[MediaFile | Timeline, Path, Progress], Path | None]
"""Given a picture and a path with no suffix, it returns the file to play, if there is one."""


@dataclass
class Preview:
    """A file to play, once it is ready. There may turn out to be none."""

    id: str = ""
    path: Path | None = None
    finished: bool = True
    made: bool = True

    @property
    def failed(self) -> bool:
        """Whether its work ended with an error, or was cancelled."""
        return self.finished and not self.made


class Previews:
    """Each is started when it is first asked for, and kept in its project's folder."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks, self._lock = tasks, threading.Lock()
        self.known: dict[str, Preview] = {}

    def video(self, project: Project, picture: PictureFiles) -> Preview:
        """The user's own file if browsers show it, and otherwise a small copy."""
        return self._preview(project, picture, "Preparing the picture", _video)

    def sound(self, project: Project, picture: PictureFiles, cue: Cue) -> Preview:
        """A WAV of the picture's own sound, as a scored video has it."""
        settings = cue.brief.audio_tracks, cue.rhythm.duration_seconds
        maker = partial(_sound, *settings)
        return self._preview(project, picture, "Preparing its sound", maker, settings)

    def retry(self) -> None:
        """Forget those that were cancelled or have failed, so that they are started again."""
        with self._lock:
            self.known = {name: p for name, p in self.known.items() if not p.failed}
        self._tasks.changed()

    def _preview(
        self, project: Project, picture: PictureFiles, title: str, maker: _Maker, *settings: object
    ) -> Preview:
        if not picture.paths or project.trouble_with(picture):
            return Preview()
        name = cache.digest(repr((picture, settings)))
        preview = Preview(project.id + name, finished=False, made=False)

        def make(progress: Progress) -> None:
            opened = given_picture(project.paths_of(picture)).picture
            assert isinstance(opened, MediaFile | Timeline)
            preview.path = maker(
                opened, project.folder / FOLDER / name, self._tasks.polite(progress)
            )
            preview.made = True

        def finish() -> None:
            preview.finished = True
            self._tasks.changed()

        with self._lock:
            if self.known.setdefault(preview.id, preview) is preview:
                self._tasks.start(project.id, title, make, finish)
            return self.known[preview.id]


def read_sound(preview: Preview, wanted: range) -> Samples:
    """Shape (2, samples). It is silent until the sound is ready."""
    sound = np.zeros((2, len(wanted)), np.float32)
    if preview.path:
        block = next(read_blocks(preview.path, len(wanted), wanted.start), sound)
        sound[:, : block.shape[1]] = block
    return sound


def _video(picture: MediaFile | Timeline, stem: Path, progress: Progress) -> Path:
    if isinstance(picture, MediaFile) and browsers_show(picture):
        return picture.path
    if not (path := stem.with_suffix(".mp4")).exists():
        seconds = (probe(picture) if isinstance(picture, MediaFile) else picture).duration_seconds
        with _writing(path) as unfinished:
            write_quick_proxy(picture, unfinished, seconds or np.inf, progress)
    return path


def _sound(
    tracks: tuple[int, ...],
    seconds: float,
    picture: MediaFile | Timeline,
    stem: Path,
    progress: Progress,
) -> Path | None:
    if (path := stem.with_suffix(".wav")).exists():
        return path
    if isinstance(picture, Timeline):
        blocks = mixed_sound(picture, SAMPLE_RATE, SAMPLE_RATE) if picture.sounds else None
    else:
        blocks = own_sound(replace(picture, audio_tracks=tracks), seconds)
    if blocks is None:
        return None
    samples, done = max(sample_at(seconds), 1), 0
    with _writing(path) as unfinished, wav_writer(unfinished, samples, PLAIN) as write:
        for block in blocks:
            progress("Reading", done / samples)
            write(block[:, : samples - done])
            if (done := done + block.shape[1]) >= samples:
                break
    return path


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """A killed studio leaves no half of a file under this name."""
    path.parent.mkdir(exist_ok=True)
    with scratch_folder(path.parent, ".vbgm-") as folder:
        yield folder / path.name
        (folder / path.name).replace(path)
