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
from av.video.reformatter import VideoReformatter

from vbgm.hosts.jobs.answers import Json
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, picture_stream, read_header
from vbgm.media.stills import (
    FramePicker,
    has_alpha,
    jpeg_of,
    seeks_exactly,
    small_frame,
    upright_size,
)
from vbgm.support.cache import seal
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file
from vbgm.support.progress import Progress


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
        picker, reformatter = FramePicker(container, stream), VideoReformatter()
        shown_size = np.multiply(movie["scale"], movie["stream_size"]).tolist()
        for number, paths in sorted(targets.items()):
            seconds = number / header.frame_rate
            frame = picker.at(seconds)
            if not frame or picker.seconds_past_end(seconds) * header.frame_rate >= 0.5:
                continue
            # Through an alpha channel the strips below would show.
            if has_alpha(frame) or [*upright_size(frame)] != movie["stream_size"]:
                return
            jpeg = jpeg_of(small_frame(frame, reformatter, movie["size"], shown_size))
            for path in paths:
                with whole_file(path) as stored:
                    stored.write(jpeg + seal(jpeg, path.name))
                count()
