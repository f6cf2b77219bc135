"""What the file of a clip holds."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from vbgm.media.file import MediaFile
from vbgm.media.sound import is_readable
from vbgm.media.source import open_media, picture_stream, read_header
from vbgm.media.stills import FramePicker, has_alpha, upright_size
from vbgm.media.timelines.timeline import Source
from vbgm.support.errors import InputError, LimitError

# With less of it opaque than this, a picture is laid over the shot and is not one itself.
MIN_SOLID_SHARE = 0.9


def source_at(path: Path) -> Source | None:
    """None if FFmpeg can decode neither a picture nor a sound in it."""
    try:
        with open_media(MediaFile.at(path)) as container:
            channels = sum(each.channels for each in container.streams.audio if is_readable(each))
            if source := _with_picture(container, path, channels):
                return source
            seconds = (container.duration or 0) / av.time_base
            filmed = any(
                Disposition.attached_pic not in s.disposition for s in container.streams.video
            )
            heard = Source(path, seconds, channels=channels, undecoded_picture=filmed)
            return heard if channels else None
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from error
    except InputError:
        return None


def _with_picture(container: InputContainer, path: Path, channels: int) -> Source | None:
    try:
        stream = picture_stream(container, "")
        frame = FramePicker(container, stream).nearest(0)
    except LimitError:
        raise
    except InputError:
        return None
    if not frame:
        return None
    header, (width, height) = read_header(container, stream), upright_size(frame)
    stretch = float(stream.sample_aspect_ratio or 1)
    size = (
        (round(width * stretch), height)
        if width == frame.width
        else (width, round(height * stretch))
    )
    still = container.format.name.endswith(("_pipe", "image2")) or stream.frames == 1
    opaque = frame.reformat(64, 64, "rgba").to_ndarray()[..., 3] / 255 if has_alpha(frame) else None
    return Source(
        path,
        header.duration_seconds or 0.0,
        size,
        0.0 if still else header.frame_rate,
        header.timecode,
        channels,
        has_alpha=opaque is not None and not (still and opaque.min() == 1),
        solid=opaque is None or bool(opaque.mean() >= MIN_SOLID_SHARE),
    )
