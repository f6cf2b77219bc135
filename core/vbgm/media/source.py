"""Opening a media file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from vbgm.media.file import MediaFile
from vbgm.support.errors import InputError
from vbgm.support.limits import MAX_FRAME_PIXELS, check_frame_size

# FFmpeg takes any text file for a terminal animation, and a subtitle or playlist is no picture.
_NOT_VIDEO_FORMATS = frozenset({"tty", "bin", "xbin", "adf", "idf"})
# For a file that states no rate, such as a still image.
DEFAULT_FRAME_RATE = 25.0


@dataclass(frozen=True)
class Header:
    """What a video says about itself. Its duration is often wrong, so it is only a guide."""

    frame_rate: float
    duration_seconds: float | None
    timecode: str | None


@contextmanager
def open_media(file: MediaFile, *, tags_only: bool = False) -> Iterator[InputContainer]:
    """Open for reading.

    FFmpeg gets an open file and no protocols, so a name is never taken for a URL and a playlist
    cannot make it open anything else. To describe the picture it decodes a frame, which `tags_only`
    spares it.
    """
    try:
        handle = file.path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from error
    options = {"max_pixels": str(4 * MAX_FRAME_PIXELS)}
    with handle:
        try:
            container = av.open(
                handle,
                "r",
                container_options={"protocol_whitelist": "none"},
                options=options | {"skip_frame": "all"} if tags_only else options,
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"{file.name} is not a video or sound file, or is too damaged to open"
            ) from error
        with container:
            if container.format.name in _NOT_VIDEO_FORMATS:
                raise InputError(f"{file.name} is text, not a video")
            yield container


def picture_stream(container: InputContainer, name: str) -> VideoStream:
    """The video stream that a player would show."""
    everything = container.streams.video
    moving = [stream for stream in everything if not stream.disposition & Disposition.attached_pic]
    if not moving:
        has = "sound and cover art, which is not a picture" if everything else "only sound"
        raise InputError(f"{name} has no picture: it holds {has}")
    readable = [stream for stream in moving if stream.codec_context is not None]
    if not readable:
        raise InputError(f"{name} is in a video codec that FFmpeg cannot decode")
    stream = max(readable, key=lambda each: bool(each.disposition & Disposition.default))
    check_frame_size(stream.width, stream.height)
    return stream


def read_header(container: InputContainer, stream: VideoStream) -> Header:
    """The header's claims about the picture."""
    rates = (stream.guessed_rate, stream.average_rate)
    duration = container.duration / av.time_base if container.duration else None
    if stream.duration and stream.time_base:
        duration = float(stream.duration * stream.time_base)
    tags = (holder.metadata.get("timecode") for holder in (container, *container.streams))
    return Header(
        frame_rate=next(
            (float(rate) for rate in rates if rate and rate < 1000), DEFAULT_FRAME_RATE
        ),
        duration_seconds=duration,
        timecode=next(filter(None, tags), None),
    )


def probe(file: MediaFile) -> Header:
    """Check quickly that a file has a picture, and return its header."""
    with open_media(file) as container:
        return read_header(container, picture_stream(container, file.name))


def packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Stream]"]:
    """The streams' packets, up to the file's end or to where it can no longer be read.

    Empty ones are left out: Theora stores them for repeated frames, and a decoder would take one
    for the end of the stream.
    """
    try:
        for packet in container.demux(*streams):
            if packet.size:
                yield packet
    # PyAV raises IndexError when a damaged file announces a new stream midway.
    except (av.FFmpegError, IndexError):
        return
