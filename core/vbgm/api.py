"""The one-call entry point."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from vbgm.cue.brief import Brief, Hit

if TYPE_CHECKING:
    from vbgm.cue.score import Cue


def score(
    video: str | PathLike[str] | None = None,
    *,
    duration: float | None = None,
    output: str | PathLike[str] | None = None,
    formats: Iterable[str] | None = None,
    genre: str | None = None,
    instruments: Iterable[str] = (),
    mood: str | None = None,
    key: str | None = None,
    tempo: float | None = None,
    control: float = Brief.control,
    intensity: float = Brief.intensity,
    hits: Iterable[float | Hit] = (),
    start: float = 0.0,
    end: float | None = None,
    seed: int | None = None,
    loop: bool = False,
    duck: bool = True,
    replace_audio: bool = False,
    gain: float = 0.0,
    model: str = Brief.model,
) -> "Cue":
    """Compose music for a video, or for a `duration` in seconds, and return the cue.

    Options are those of ``vbgm score``, with times in seconds. Files are written only if `output`
    names a folder, and then as the command writes them.

    Raises:
        InputError: A file or an option cannot be used; the message says why.
    """
    # Importing the package stays instant for hosts and for ``vbgm --help``.
    from vbgm import pipeline
    from vbgm.cue.files import CUE_SUFFIX, read_cue
    from vbgm.cue.rhythm import Rhythm
    from vbgm.errors import InputError
    from vbgm.job import Job, default_formats
    from vbgm.media.file import MediaFile
    from vbgm.progress import no_progress
    from vbgm.takes import UNTITLED, Destination, deliver

    if (video is None) == (duration is None):
        raise InputError("give either a video or a duration")
    picture = Rhythm(duration or 0.0) if video is None else MediaFile.at(Path(video))
    brief = Brief(
        genre=genre,
        instruments=_names(instruments),
        mood=mood,
        key=key,
        tempo_bpm=tempo,
        control=control,
        intensity=intensity,
        hits=tuple(hit if isinstance(hit, Hit) else Hit(hit) for hit in hits),
        start_seconds=start,
        end_seconds=end,
        seed=seed,
        loop=loop,
        duck=duck,
        replace_audio=replace_audio,
        gain_db=gain,
        model=model,
    )
    brief, _ = pipeline.settle(brief)
    if output is None:
        return pipeline.score(pipeline.analyse(picture), brief)
    job = Job(
        brief, picture, formats=default_formats(picture) if formats is None else _names(formats)
    )
    destination = Destination(Path(output), UNTITLED if video is None else Path(video).stem)
    (take,) = deliver(pipeline, job, destination, no_progress)
    return read_cue(take.files[CUE_SUFFIX])


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names.split(",") if isinstance(names, str) else names)
