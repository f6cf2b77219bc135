"""The picture among some dropped files."""

from collections.abc import Sequence
from pathlib import Path

from vbgm.inputs.pictures import given_picture
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES
from vbgm.media.source import probe
from vbgm.media.timelines.names import is_timeline
from vbgm.support.errors import InputError


def picture_among(files: Sequence[Path]) -> list[Path]:
    """A video, a timeline, or a timeline and its render. The other files are the timeline's media.

    Raises:
        InputError: They hold no picture that can be read, or several.
    """
    timelines = [path for path in files if is_timeline(path)]
    videos = [path for path in files if path.suffix.lower() in VIDEO_SUFFIXES]
    if len(timelines) > 1 or not (timelines or len(files) == 1 or len(videos) == 1):
        raise InputError("drop one video, or one timeline with its media or its render")
    if not timelines:
        probe(MediaFile.at(video := (videos or files)[0]))
        return [video]
    try:
        timeline = given_picture(timelines).timeline
    except InputError as error:
        if len(videos) == 1 and _is_render(videos[0], timelines[0]):
            return [*timelines, *videos]
        raise error
    assert timeline
    unused = [path for path in videos if not any(map(path.samefile, timeline.files.values()))]
    rendered = len(unused) == 1 and _is_render(unused[0], timelines[0])
    return [*timelines, *unused * rendered]


def _is_render(video: Path, timeline: Path) -> bool:
    try:
        given_picture([timeline, video])
    except InputError:
        return False
    return True
