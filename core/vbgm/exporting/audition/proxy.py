"""The picture in a form that browsers play."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from vbgm.exporting.video.reencode import BT709
from vbgm.exporting.video.soundtrack import Soundtrack
from vbgm.media.file import MediaFile
from vbgm.media.frames import FrameReader, first_frame_seconds
from vbgm.media.source import open_media, picture_stream
from vbgm.media.tracks import chosen_tracks, programmes
from vbgm.support.progress import Progress
from vbgm.vision.pictures import over_black

# The page never shows the picture larger than this.
LONGEST_SIDE_PIXELS = 1280
# What Chrome, Firefox and Safari all play: for each extension, FFmpeg's name for its container,
# the picture's codecs, and the sound's.
_PLAYABLE = {
    **dict.fromkeys((".mp4", ".m4v", ".mov"), ("mp4", {"h264"}, {"aac", "mp3"})),
    ".webm": ("webm", {"vp8", "vp9"}, {"opus", "vorbis"}),
}
# A browser counts from the file's second 0, and vbgm from its first frame.
_MAX_ORIGIN_SECONDS = 0.005
_TIME_BASE = Fraction(1, 90_000)
# Frequent key frames and no reordering make scrubbing quick.
_X264_OPTIONS = {"preset": "veryfast", "crf": "23", "g": "24", "bf": "0"}


def browsers_play(video: MediaFile) -> bool:
    """Whether the file plays as it is, in step with vbgm's times and with all of its sound."""
    kind, pictures, sounds = _PLAYABLE.get(video.path.suffix.lower(), ("", set(), set()))
    with open_media(video) as container:
        picture, audio = (
            picture_stream(container, video.name).codec_context,
            container.streams.audio,
        )
        fits = (
            kind in container.format.name.split(",")
            and picture.codec.canonical_name in pictures
            and picture.pix_fmt in ("yuv420p", "yuvj420p")
            and len(audio) <= 1
            and all(
                s.codec_context and s.codec_context.codec.canonical_name in sounds for s in audio
            )
        )
    return fits and abs(first_frame_seconds(video)) < _MAX_ORIGIN_SECONDS


def write_proxy(video: MediaFile, path: Path, seconds: float, progress: Progress) -> None:
    """Write a small, upright MP4 with square pixels, whose frames keep their times.

    Its sound is the main track of a scored video, before the music is added.
    """
    with (
        open_media(video) as source,
        av.open(f"file:{path}", "w", options={"movflags": "+faststart"}) as output,
        ThreadPoolExecutor(1) as encoder,
    ):
        reader = FrameReader(source, video.name)
        frames = iter(reader)
        first = next(frames)
        aspect = float(reader.stream.sample_aspect_ratio or 1)
        size, turns = _fitted(first[1], aspect), round(first[1].rotation / 90) % 4
        picture = _add_picture(output, first[1], size[::-1] if turns % 2 else size, reader)
        origin, sound = reader.origin_seconds, iter(list["av.Packet[Any]"]())
        if groups := programmes(video, chosen_tracks(source, video), origin, seconds):
            unscored = Soundtrack(video, Path(os.devnull), origin, seconds)
            main = replace(groups[0], scored=False)
            sound = unscored.add_to(output, source, main, encoder, main=True)
        written_seconds, scaler = 0.0, VideoReformatter()
        for time, frame in chain([first], frames):
            progress("Copying video", min(time / seconds, 1))
            while written_seconds <= time and (packet := next(sound, None)) is not None:
                written_seconds = (packet.pts or 0) * float(packet.time_base)
                output.mux(packet)
            small = _reduced(frame, size, turns, scaler)
            small.pts, small.time_base = round(time / _TIME_BASE), _TIME_BASE
            small.duration = round((reader.duration_seconds - time) / _TIME_BASE)
            small.pict_type = av.video.frame.PictureType.NONE
            output.mux(picture.encode(small))
        for packet in chain(sound, picture.encode(None)):
            output.mux(packet)


def _fitted(frame: VideoFrame, pixel_aspect: float) -> tuple[int, int]:
    width, height = frame.width * pixel_aspect, frame.height
    scale = min(LONGEST_SIDE_PIXELS / max(width, height), 1)
    return max(2 * round(width * scale / 2), 2), max(2 * round(height * scale / 2), 2)


def _add_picture(
    output: OutputContainer, first: VideoFrame, size: tuple[int, int], reader: FrameReader
) -> VideoStream:
    rate = Fraction(reader.header.frame_rate).limit_denominator(1001)
    stream = output.add_stream("libx264", rate, _X264_OPTIONS)
    assert isinstance(stream, VideoStream)
    encoder = stream.codec_context
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base, encoder.colorspace = "yuv420p", _TIME_BASE, BT709
    # With these tags a browser maps HDR to the screen by itself.
    encoder.color_primaries, encoder.color_trc = first.color_primaries, first.color_trc
    return stream


def _reduced(
    frame: VideoFrame, size: tuple[int, int], turns: int, scaler: VideoReformatter
) -> VideoFrame:
    frame = over_black(frame)
    if turns:
        upright = np.rot90(frame.to_ndarray(width=size[0], height=size[1], format="rgb24"), turns)
        frame = VideoFrame.from_ndarray(np.ascontiguousarray(upright, np.uint8), "rgb24")
        size = (frame.width, frame.height)
    return scaler.reformat(
        frame, *size, "yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
