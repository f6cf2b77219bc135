"""Cutting a long-play into clips."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.video.frame import VideoFrame

from vbgm.media.file import MediaFile
from vbgm.media.frames import FrameReader, first_frame_seconds
from vbgm.media.sound import Samples, read_sound
from vbgm.media.source import open_media
from vbgm.support.files import whole_file

CLIP_SECONDS = 15
_SOUND_RATE, _TIME_BASE = 44_100, Fraction(1, 60_000)


def clip_sounds(video: MediaFile, clips: int, rate: int) -> Iterator[Samples]:
    """The sound of each of the first clips."""
    block = CLIP_SECONDS * rate
    origin = first_frame_seconds(video)
    return read_sound(video, origin_seconds=origin, rate=rate, samples=clips * block, block=block)


def cut_clips(video: MediaFile, paths: list[Path]) -> None:
    """Write the first clips as H.264 and AAC, as cuts do not fall on keyframes. Any there stay."""
    sounds = clip_sounds(video, len(paths), _SOUND_RATE)
    with open_media(video) as source:
        reader = FrameReader(source, video.name)
        clips = groupby(_by_clip(reader, len(paths)), key=lambda each: each[0])
        for path, sound, (_, frames) in zip(paths, sounds, clips, strict=False):
            if not path.exists():
                timed = (each[1:] for each in frames)
                _write(path, timed, sound, reader.stream.sample_aspect_ratio)


def _by_clip(
    frames: Iterable[tuple[float, VideoFrame]], clips: int
) -> Iterator[tuple[int, int, VideoFrame]]:
    """Each frame's clip and its time there. A clip opens on whatever is showing at its start."""
    length, opened, showing = round(CLIP_SECONDS / _TIME_BASE), 0, list[VideoFrame]()
    for seconds, frame in frames:
        now = round(seconds / _TIME_BASE)
        yield from ((clip, 0, showing[0]) for clip in range(opened, -(-now // length)))
        opened, showing = now // length + 1, [frame]
        yield *divmod(now, length), frame
    yield from ((clip, 0, showing[0]) for clip in range(opened, clips))


def _write(
    path: Path, frames: Iterable[tuple[int, VideoFrame]], sound: Samples, aspect: Fraction | None
) -> None:
    with whole_file(path) as file, av.open(file, "w", "mp4") as output:
        picture = output.add_stream("libx264", options={"preset": "veryfast", "crf": "20"})
        picture.time_base = picture.codec_context.time_base = _TIME_BASE
        picture.codec_context.sample_aspect_ratio = aspect or Fraction(1)
        track = output.add_stream("aac", _SOUND_RATE, layout="stereo")
        for number, (stamp, frame) in enumerate(frames):
            if not number:
                picture.width, picture.height = frame.width & ~1, frame.height & ~1
            copy = frame.reformat(picture.width, picture.height, "yuv420p")
            copy.pts, copy.time_base = stamp, _TIME_BASE
            output.mux(picture.encode(copy))
        whole = AudioFrame.from_ndarray(np.ascontiguousarray(sound), "fltp", "stereo")
        whole.sample_rate, whole.pts = _SOUND_RATE, 0
        output.mux([*picture.encode(None), *track.encode(whole), *track.encode(None)])
