"""Watching a video file, or the frames that a host sends."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import PIL.Image
from av.video.frame import VideoFrame

from vbgm.cue.rhythm import Rhythm, Speech
from vbgm.errors import InputError, LimitError
from vbgm.limits import check_duration, check_frame_size
from vbgm.media.file import HostFrames, MediaFile
from vbgm.media.frames import FrameReader
from vbgm.media.sound import Samples, read_sound, sound_stream
from vbgm.media.source import open_media
from vbgm.progress import Progress
from vbgm.vision.pictures import Image
from vbgm.vision.speech import BLOCK_SAMPLES, SPEECH_RATE, find_speech
from vbgm.vision.watcher import Watcher


@dataclass(frozen=True)
class Footage:
    """What watching a picture gives."""

    rhythm: Rhythm
    thumbnails: Sequence[tuple[float, Image]] = ()
    warnings: tuple[str, ...] = ()


def watch_video(file: MediaFile, progress: Progress) -> Footage:
    """Analyse a video file's picture and sound."""
    with open_media(file) as container:
        reader = FrameReader(container, file.name)
        promised = reader.header.duration_seconds
        # Broadcast streams have no duration of their own, and FFmpeg's guess can be days out.
        if promised and container.format.name not in ("mpegts", "mpeg"):
            check_duration(promised)
        watcher = Watcher(float(reader.stream.sample_aspect_ratio or 1))
        for seconds, frame in reader:
            watcher.see(seconds, frame)
            progress("Watching", min(seconds / promised, 1.0) if promised else 0.0)
        has_sound = sound_stream(container) is not None
        cut_short = reader.ends_early()

    duration = round(reader.duration_seconds, 6)
    rhythm = replace(
        watcher.finish(duration, reader.header.frame_rate), timecode=reader.header.timecode
    )
    if has_sound:
        rhythm = replace(rhythm, speech=_listen(file, reader.origin_seconds, duration, progress))
    warnings = (f"{file.name} is truncated: only its first {duration:.2f} s are there",)
    return Footage(rhythm, watcher.thumbnails, warnings if cut_short else ())


def watch_frames(edit: HostFrames, progress: Progress) -> Footage:
    """Analyse the frames and sound that a host sends."""
    watcher, timeline, latest = Watcher(), edit.timeline, None
    for seconds, image in edit.frames:
        timeline.check_frame(seconds, latest)
        latest = seconds
        watcher.see(seconds, _decode_image(image, seconds))
        progress("Watching", seconds / timeline.duration_seconds)
    if latest is None:
        raise InputError("a timeline came with no frames")
    rhythm = watcher.finish(timeline.duration_seconds, timeline.frame_rate, timeline.cut_seconds)
    if edit.sound:
        rhythm = replace(
            rhythm, speech=_listen(edit.sound, None, rhythm.duration_seconds, progress)
        )
    return Footage(rhythm, watcher.thumbnails)


def _listen(
    file: MediaFile, origin_seconds: float | None, duration_seconds: float, progress: Progress
) -> tuple[Speech, ...]:
    samples = round(duration_seconds * SPEECH_RATE)

    def blocks() -> Iterator[Samples]:
        sound = read_sound(
            file,
            origin_seconds=origin_seconds,
            rate=SPEECH_RATE,
            samples=samples,
            block=BLOCK_SAMPLES,
        )
        for index, block in enumerate(sound):
            progress("Listening", index * BLOCK_SAMPLES / samples)
            yield block

    return find_speech(blocks(), duration_seconds)


def _decode_image(content: bytes, seconds: float) -> VideoFrame:
    try:
        with PIL.Image.open(io.BytesIO(content), formats=["JPEG", "PNG"]) as image:
            check_frame_size(*image.size)
            return VideoFrame.from_ndarray(np.asarray(image.convert("RGB")), format="rgb24")
    except PIL.Image.DecompressionBombError as error:
        raise LimitError(f"the frame at {seconds} s is past the limit on frame size") from error
    except (OSError, SyntaxError) as error:
        raise InputError(f"the frame at {seconds} s is not a whole JPEG or PNG file") from error
