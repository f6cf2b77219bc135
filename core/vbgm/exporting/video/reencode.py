"""A picture that cannot be copied, encoded once into something that plays."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import Any

import av
import cv2
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType, VideoFrame
from av.video.reformatter import ColorRange, Colorspace, Interpolation
from av.video.stream import VideoStream

from vbgm.exporting.video.containers import Wrapping, with_extras
from vbgm.media.file import MediaFile
from vbgm.media.frames import FrameReader, is_mirrored
from vbgm.media.source import open_media

# x264's loss cannot be seen at a CRF of 18, and 14 leaves room for a later encode.
_H264 = {"crf": "14", "preset": "fast"}
_UNIT = Fraction(1, 90_000)
# FFmpeg's number for this colour matrix, as a stream's tag.
BT709 = 1


def encoding_for(video: MediaFile, source: InputContainer, picture: VideoStream) -> Wrapping:
    """H.264, or ProRes 4444 for a picture that has more than 8 bits or is transparent."""
    components = picture.format.components if picture.format else ()
    deep = any(component.bits > 8 for component in components)
    rich = deep or (any(each.is_alpha for each in components) and _starts_transparent(video))
    extension, encoder, name = (
        ("mov", "prores_ks", "ProRes 4444") if rich else ("mp4", "libx264", "H.264")
    )
    codec = picture.codec_context.codec.canonical_name
    note = f"The {codec} picture cannot be copied into a file that plays, so it is now {name}"
    return with_extras(Wrapping(extension, encoder=encoder, note=note), source, picture)


def _starts_transparent(video: MediaFile) -> bool:
    """Every GIF has an alpha channel, and few use it."""
    with open_media(video) as container:
        _, frame = next(iter(FrameReader(container, video.name)))
        return bool(frame.to_ndarray(format="rgba")[..., 3].min() < 255)


def encoded_picture(
    video: MediaFile, source: InputContainer, output: OutputContainer, wrapping: Wrapping
) -> tuple[VideoStream, Iterator["av.Packet[Any]"]]:
    """A new stream in `output`, and its packets. Every frame keeps its time."""
    reader = FrameReader(source, video.name)
    frames = iter(reader)
    _, first = opening = next(frames)
    rich = wrapping.encoder == "prores_ks"
    rate = Fraction(reader.header.frame_rate).limit_denominator(1001)
    stream = output.add_stream(wrapping.encoder or "", rate, {"profile": "4444"} if rich else _H264)
    assert isinstance(stream, VideoStream)
    # 4:2:0 needs an even size. The last row or column is repeated, so that nothing is scaled.
    width, height = (side + (0 if rich else side % 2) for side in (first.width, first.height))
    pixels, context = "yuva444p10le" if rich else "yuv420p", stream.codec_context
    stream.width, stream.height, stream.pix_fmt, context.time_base = width, height, pixels, _UNIT
    context.sample_aspect_ratio = reader.stream.sample_aspect_ratio or Fraction(1)
    by_rgb = first.format.is_rgb or first.format.has_palette or width * height != _area(first)
    context.colorspace = BT709 if by_rgb else first.colorspace
    context.color_primaries, context.color_trc = first.color_primaries, first.color_trc
    # Reordered frames would take their lengths from the decoding order, and a GIF's are uneven.
    context.color_range, context.max_b_frames = ColorRange.MPEG, 0
    if is_mirrored(first):
        # This flips after it turns, and so has to turn the other way.
        stream.set_display_rotation(-first.rotation, vflip=True)
    elif first.rotation:
        stream.set_display_rotation(first.rotation)

    def converted(frame: VideoFrame) -> VideoFrame:
        if _area(frame) == _area(first) != width * height:
            edges = (0, height - first.height, 0, width - first.width)
            rgb = cv2.copyMakeBorder(frame.to_ndarray(format="rgb24"), *edges, cv2.BORDER_REPLICATE)
            frame = VideoFrame.from_ndarray(rgb.astype("u1"), format="rgb24")
        return frame.reformat(
            width,
            height,
            pixels,
            dst_colorspace=Colorspace.ITU709 if by_rgb else None,
            interpolation=Interpolation.BICUBIC,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.MPEG,
        )

    def packets() -> Iterator["av.Packet[Any]"]:
        lengths: dict[int | None, int] = {}
        for seconds, frame in chain([opening], frames, [(0.0, None)]):
            if frame is not None:
                frame = converted(frame)
                frame.pts, frame.time_base = round(seconds / _UNIT), _UNIT
                frame.pict_type = PictureType.NONE
                lengths[frame.pts] = round((reader.duration_seconds - seconds) / _UNIT)
            for packet in stream.encode(frame):
                packet.duration = lengths.pop(packet.pts, 0)
                yield packet

    return stream, packets()


def _area(frame: VideoFrame) -> int:
    return frame.width * frame.height
