"""The container for a scored video. What one can hold is found by trying it, in memory."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import IO

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from vbgm.exporting.video.extras import (
    add_extra,
    add_picture,
    extra_streams,
    has_unusual_tags,
    is_moving,
)
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, packets, picture_stream
from vbgm.support.errors import InputError

# The container that players and editors expect for each codec. Matroska holds nearly all others.
_EXTENSIONS = {
    **dict.fromkeys(("h264", "hevc", "av1", "vp9", "mpeg4", "mpeg2video", "mpeg1video"), "mp4"),
    **dict.fromkeys(
        ("prores", "dnxhd", "cfhd", "mjpeg", "png", "qtrle", "dvvideo", "h263", "cinepak"), "mov"
    ),
    "vp8": "webm",
}
_FORMATS = {"mp4": "mp4", "mov": "mov", "mkv": "matroska", "webm": "webm"}
# No player shows these from inside another container.
_NEVER_COPIED = {"gif", "apng", "webp"}
# A shape that is this nearly right looks right; scaling to an even size leaves such errors.
_SHAPE_TOLERANCE = 0.01
# A decoder gives its first frame within this many packets.
_TRIAL_PACKETS = 8


@dataclass(frozen=True)
class Wrapping:
    """How a picture goes into a new file."""

    extension: str
    tag: str | None = None
    extras: Mapping[int, str | None] = field(default_factory=dict)
    """The indices of the other streams that the container can hold, and each picture's tag."""
    encoder: str | None = None
    """None for a copy."""
    note: str = ""


def open_output(
    target: str | IO[bytes], extension: str, source: InputContainer, *, index_first: bool = False
) -> OutputContainer:
    """A new file, set to take all that `source` has."""
    options = {}
    if extension in ("mp4", "mov"):
        flags = "+faststart" * index_first
        flags += "+use_metadata_tags" * has_unusual_tags(source)
        # FFmpeg counts the Dolby Vision and spherical records as unofficial.
        options = {"movflags": flags or "0", "strict": "unofficial"}
    return av.open(target, "w", _FORMATS[extension], container_options=options)


def choose_wrapping(
    video: MediaFile, source: InputContainer, picture: VideoStream
) -> Wrapping | None:
    """The usual container, unless another keeps more. None if the picture cannot be copied."""
    codec = picture.codec_context.codec.canonical_name
    if codec in _NEVER_COPIED:
        return None
    # VP9 keeps its alpha channel beside the packets, where only Matroska has a place for it.
    if alpha := any(key.lower() == "alpha_mode" for key in picture.metadata):
        extensions = ["webm", "mkv"]
    else:
        # What came from an editor goes back in a form that editors open.
        other = "mov" if source.format.name.startswith(("mov", "mxf")) else "mkv"
        extensions = list(dict.fromkeys([_EXTENSIONS.get(codec, other), "mkv", "mov"]))
    best = None
    for extension in extensions:
        misshapen = extension in ("mkv", "webm") and _shape_is_in_the_container(picture)
        if misshapen and not alpha:
            continue
        trials = (Wrapping(extension, tag) for tag in _tags(source, picture, extension))
        if wrapping := next((each for each in trials if _holds(video, source, each)), None):
            if misshapen:
                note = f"The scored video has square pixels, not {picture.sample_aspect_ratio}:1"
                wrapping = replace(wrapping, note=note)
            wrapping = with_extras(wrapping, source, picture)
            if best is None or len(wrapping.extras) > len(best.extras):
                best = wrapping
            if len(best.extras) == len(_wanted(source, picture)):
                break
    return best


def with_extras(wrapping: Wrapping, source: InputContainer, picture: VideoStream) -> Wrapping:
    """The wrapping, with each of the other streams that its container takes."""
    taken = {}
    for stream in _wanted(source, picture):
        for tag in _tags(source, stream, wrapping.extension) if is_moving(stream) else [None]:
            with suppress(av.FFmpegError, ValueError):
                with open_output(io.BytesIO(), wrapping.extension, source) as output:
                    add_extra(output, stream, tag)
                    output.start_encoding()
                taken[stream.index] = tag
                break
    return replace(wrapping, extras=taken)


def _wanted(source: InputContainer, picture: VideoStream) -> list[Stream]:
    # FFmpeg does not read the description of a camera's data track, so a copy could not be used.
    return [stream for stream in extra_streams(source, picture.index) if stream.type != "data"]


def _shape_is_in_the_container(picture: VideoStream) -> bool:
    """PyAV cannot give Matroska a shape, so there the codec's own is all that is left."""
    shown, coded = picture.sample_aspect_ratio, picture.codec_context.sample_aspect_ratio
    return abs(float(shown or 1) / float(coded or 1) - 1) > _SHAPE_TOLERANCE


def _tags(source: InputContainer, picture: VideoStream, extension: str) -> Iterator[str | None]:
    """The codec tags to try: the picture's own, then the container's choice."""
    try:
        own = picture.codec_context.codec_tag
    except UnicodeDecodeError:
        own = "\0"
    codec = picture.codec_context.codec.canonical_name
    if own.isprintable() and ("mov" in source.format.name or codec not in _EXTENSIONS):
        yield own
    if codec == "hevc" and extension != "mkv":
        # Apple's players refuse HEVC under the other tag, which is FFmpeg's default.
        yield "hvc1"
    yield None


def _holds(video: MediaFile, source: InputContainer, wrapping: Wrapping) -> bool:
    """Whether the container takes the picture. An unusual one must also come back unchanged."""
    picture, trial = picture_stream(source, video.name), io.BytesIO()
    usual = _EXTENSIONS.get(picture.codec_context.codec.canonical_name) == wrapping.extension
    try:
        with open_output(trial, wrapping.extension, source) as output:
            copy = add_picture(output, picture, wrapping.tag)
            output.start_encoding()
            if usual:
                return True
            with open_media(video) as again:
                opening = packets(again, again.streams[picture.index])
                for count, packet in zip(range(_TRIAL_PACKETS), opening, strict=False):
                    packet.pts = packet.dts = count * max(round(0.04 / packet.time_base), 1)
                    packet.stream = copy
                    output.mux(packet)
        trial.seek(0)
        with open_media(video) as again, av.open(trial, "r") as copied:
            old, new = (
                next(again.decode(picture_stream(again, video.name))),
                next(copied.decode(video=0)),
            )
            return np.array_equal(old.to_ndarray(format="rgba"), new.to_ndarray(format="rgba"))
    except InputError:
        raise
    except (av.FFmpegError, ValueError, StopIteration):
        return False
