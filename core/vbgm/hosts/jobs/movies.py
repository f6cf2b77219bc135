"""Small frames of a host's plain movie strips, read from their files.

A job's ``movies`` is a list of:

    path
    stream_size      [width, height] as the host found it, upright
    size, scale      the small frame's [width, height], and the [x, y] by which the movie is scaled
                     into it, about the centre and over black
    frame_rate       the edit's
    strip_frames     how many of the edit's frames the strip's content lasts
    trimmed          how many of the file's frames are cut from its [start, end] before that
    frames           [[the frame of the strip's content, from 0, and the JPEG file to write], ...]

Frames that cannot be read just as the host would show them are left unwritten, for it to render.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from vbgm.hosts.jobs.answers import Json
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, picture_stream, read_header
from vbgm.media.stills import frames_at, seeks_exactly
from vbgm.support.cache import seal
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file
from vbgm.support.progress import Progress

JPEG_QUALITY = 90


def read_movies(movies: Sequence[Json], progress: Progress) -> None:
    """Write the frames that can be read."""
    total, done = sum(len(movie["frames"]) for movie in movies), 0

    def count() -> None:
        nonlocal done
        done += 1
        progress("Reading the movies", done / total)

    cv2.setNumThreads(1)
    for movie in movies:
        with suppress(InputError, av.FFmpegError):
            _read(movie, count)


def _read(movie: Json, count: Callable[[], None]) -> None:
    file = MediaFile.at(Path(movie["path"]))
    with open_media(file) as container:
        stream = picture_stream(container, file.name)
        header = read_header(container, stream)
        if not (seeks_exactly(container) and header.duration_seconds):
            return
        if len(container.streams.video) > 1:
            return
        first, last = movie["trimmed"]
        played = header.duration_seconds * header.frame_rate - first - last
        # A strip plays frame for frame or at the movie's own speed, and its length tells which.
        speeds = (1.0, header.frame_rate / movie["frame_rate"])
        speed = min(speeds, key=lambda each: abs(each * movie["strip_frames"] - played))
        targets = defaultdict(list)
        for index, path in movie["frames"]:
            targets[first + int(index * speed + 0.5)].append(Path(path))
        reformatter = VideoReformatter()
        for number, frame in frames_at(container, stream, targets, header.frame_rate):
            if not _shows_as_it_is(frame, movie):
                return
            jpeg = _small_jpeg(frame, movie, reformatter)
            for path in targets[number]:
                with whole_file(path) as stored:
                    stored.write(jpeg + seal(jpeg, path.name))
                count()


def _shows_as_it_is(frame: VideoFrame, movie: Json) -> bool:
    """Through an alpha channel the strips below would show."""
    size = [frame.width, frame.height][:: -1 if round(frame.rotation / 90) % 2 else 1]
    opaque = not any(component.is_alpha for component in frame.format.components)
    return bool(opaque and size == movie["stream_size"])


def _small_jpeg(frame: VideoFrame, movie: Json, reformatter: VideoReformatter) -> bytes:
    # Picking pixels is by far the cheapest way down to twice the size. The rest is averaged.
    step = max(int(0.5 / max(movie["scale"]) + 0.1), 1)
    width, height = max(frame.width // step, 1), max(frame.height // step, 1)
    picked = reformatter.reformat(
        frame, width, height, "bgr24", interpolation=Interpolation.POINT, threads=1
    )
    upright = np.rot90(picked.to_ndarray(), round(frame.rotation / 90))
    picked_size, size = np.array(upright.shape[1::-1]), np.array(movie["size"])
    scale = np.multiply(movie["scale"], movie["stream_size"]) / picked_size
    shift = (size - 1 - scale * (picked_size - 1)) / 2
    small = cv2.warpAffine(upright, np.column_stack([np.diag(scale), shift]), movie["size"])
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
