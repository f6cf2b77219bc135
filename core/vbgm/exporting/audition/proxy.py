"""The picture in a form that browsers play."""

from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.audio.layout import AudioLayout
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from vbgm.exporting.video.reencode import BT709
from vbgm.exporting.video.soundtrack import add_sound_stream, own_sound, sound_frames
from vbgm.media.file import MediaFile
from vbgm.media.frames import FrameReader, first_frame_seconds, is_mirrored
from vbgm.media.sound import Samples
from vbgm.media.source import open_media, picture_stream
from vbgm.media.timelines.pictures import played_frames
from vbgm.media.timelines.timeline import Timeline
from vbgm.support.progress import Progress
from vbgm.vision.pictures import over_black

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
_X264_OPTIONS = {"crf": "23", "g": "24", "bf": "0"}


class _Quality(NamedTuple):
    longest_side_pixels: int
    preset: str


# The audition page never shows the picture larger than the first.
_FOR_CLIENTS, _QUICK = _Quality(1280, "veryfast"), _Quality(960, "ultrafast")


class _Shown(NamedTuple):
    frame: VideoFrame
    start_seconds: float
    end_seconds: float
    shape: tuple[float, float]
    """Its width and height in square pixels, before it is turned upright."""
    frame_rate: float


def browsers_show(video: MediaFile) -> bool:
    """Whether the file's picture plays as it is, in step with vbgm's times."""
    kind, pictures, _ = _PLAYABLE.get(video.path.suffix.lower(), ("", set(), set()))
    with open_media(video) as container:
        picture = picture_stream(container, video.name).codec_context
        fits = (
            kind in container.format.name.split(",")
            and len(container.streams.video) == 1
            and picture.codec.canonical_name in pictures
            and picture.pix_fmt in ("yuv420p", "yuvj420p")
        )
    return fits and abs(first_frame_seconds(video)) < _MAX_ORIGIN_SECONDS


def browsers_play(video: MediaFile) -> bool:
    """Whether it does so with all of its sound."""
    if not browsers_show(video):
        return False
    sounds = _PLAYABLE[video.path.suffix.lower()][2]
    with open_media(video) as container:
        audio = [each.codec_context for each in container.streams.audio]
        return len(audio) <= 1 and all(own and own.codec.canonical_name in sounds for own in audio)


def write_proxy(video: MediaFile, path: Path, seconds: float, progress: Progress) -> None:
    """Write a small, upright MP4 with square pixels, whose frames keep their times.

    Its sound is the main track of a scored video, before the music is added.
    """
    _write(_frames_of(video), own_sound(video, seconds), _FOR_CLIENTS, path, seconds, progress)


def write_quick_proxy(
    picture: MediaFile | Timeline, path: Path, seconds: float, progress: Progress
) -> None:
    """As `write_proxy`, with no sound, for somebody who is waiting to see it."""
    frames = _frames_of(picture) if isinstance(picture, MediaFile) else _played(picture)
    _write(frames, None, _QUICK, path, seconds, progress)


def _frames_of(video: MediaFile) -> Generator[_Shown, None, None]:
    with open_media(video) as source:
        reader = FrameReader(source, video.name)
        aspect = float(reader.stream.sample_aspect_ratio or 1)
        for seconds, frame in reader:
            shape = frame.width * aspect, frame.height
            yield _Shown(frame, seconds, reader.duration_seconds, shape, reader.header.frame_rate)


def _played(timeline: Timeline) -> Generator[_Shown, None, None]:
    rate = float(timeline.frame_rate)
    for number, frame in enumerate(played_frames(timeline)):
        yield _Shown(frame, number / rate, (number + 1) / rate, timeline.frame_size, rate)


def _write(
    frames: Generator[_Shown, None, None],
    blocks: Iterator[Samples] | None,
    quality: _Quality,
    path: Path,
    seconds: float,
    progress: Progress,
) -> None:
    with (
        closing(frames),
        av.open(f"file:{path}", "w", options={"movflags": "+faststart"}) as output,
    ):
        first = next(frames)
        size = _fitted(first.shape, quality.longest_side_pixels)
        turns, mirrored = round(first.frame.rotation / 90) % 4, is_mirrored(first.frame)
        picture = _add_picture(output, first, size[::-1] if turns % 2 else size, quality)
        sound = iter(list["av.Packet[Any]"]())
        if blocks:
            track = add_sound_stream(output, AudioLayout("stereo"), uncompressed=False)
            samples = chain(sound_frames(blocks, "stereo"), [None])
            sound = chain.from_iterable(map(track.encode, samples))
        written_seconds, scaler = 0.0, VideoReformatter()
        for frame, time, until, *_ in chain([first], frames):
            progress("Copying video", min(time / seconds, 1))
            while written_seconds <= time and (packet := next(sound, None)) is not None:
                written_seconds = (packet.pts or 0) * float(packet.time_base)
                output.mux(packet)
            small = _reduced(frame, size, turns, scaler, mirrored=mirrored)
            small.pts, small.time_base = round(time / _TIME_BASE), _TIME_BASE
            small.duration = round((until - time) / _TIME_BASE)
            small.pict_type = av.video.frame.PictureType.NONE
            output.mux(picture.encode(small))
        for packet in chain(sound, picture.encode(None)):
            output.mux(packet)


def _fitted(shape: tuple[float, float], longest_side_pixels: int) -> tuple[int, int]:
    width, height = shape
    scale = min(longest_side_pixels / max(width, height), 1)
    return max(2 * round(width * scale / 2), 2), max(2 * round(height * scale / 2), 2)


def _add_picture(
    output: OutputContainer, first: _Shown, size: tuple[int, int], quality: _Quality
) -> VideoStream:
    rate = Fraction(first.frame_rate).limit_denominator(1001)
    stream = output.add_stream("libx264", rate, _X264_OPTIONS | {"preset": quality.preset})
    assert isinstance(stream, VideoStream)
    encoder = stream.codec_context
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base, encoder.colorspace = "yuv420p", _TIME_BASE, BT709
    # With these tags a browser maps HDR to the screen by itself.
    encoder.color_primaries, encoder.color_trc = first.frame.color_primaries, first.frame.color_trc
    return stream


def _reduced(
    frame: VideoFrame,
    size: tuple[int, int],
    turns: int,
    scaler: VideoReformatter,
    *,
    mirrored: bool,
) -> VideoFrame:
    frame = over_black(frame)
    if turns or mirrored:
        pixels = frame.to_ndarray(width=size[0], height=size[1], format="rgb24")
        upright = np.rot90(pixels[::-1] if mirrored else pixels, turns)
        frame = VideoFrame.from_ndarray(np.ascontiguousarray(upright, np.uint8), "rgb24")
        size = (frame.width, frame.height)
    return scaler.reformat(
        frame, *size, "yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
