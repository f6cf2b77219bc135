"""The picture that a command is given: a video, a timeline, or a timeline and its render."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vbgm.job import Picture
from vbgm.media.file import MediaFile
from vbgm.media.timelines.names import is_timeline
from vbgm.media.timelines.timeline import Timeline
from vbgm.support.errors import InputError


@dataclass(frozen=True)
class Given:
    """What is watched, the timeline that it is or was rendered from, and what the user is told."""

    picture: Picture | None
    timeline: Timeline | None = None
    remarks: Sequence[str] = ()


def given_picture(paths: Sequence[Path], seconds: float | None = None) -> Given:
    """Open a timeline, if there is one. Of several in its file, that of `seconds` is taken."""
    timelines = [path for path in paths if is_timeline(path)]
    videos = [MediaFile.at(path) for path in paths if not is_timeline(path)]
    if len(timelines) > 1 or len(videos) > 1:
        raise InputError("give one video, one timeline, or a timeline and its render")
    video = videos[0] if videos else None
    if not timelines:
        return Given(video)
    from vbgm.inputs.timelines.opening import open_timeline

    return Given(*open_timeline(timelines[0], video, seconds))
