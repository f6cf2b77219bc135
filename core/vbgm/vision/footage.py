"""Watching a video file, a timeline, or the frames that a host sends."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import PIL.Image
from av.video.frame import VideoFrame

from vbgm.cue.analysis import Analysis
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.media.frames import FrameReader, decode_ahead, skip_smoothing
from vbgm.media.source import open_media
from vbgm.media.timelines.timeline import Timeline
from vbgm.media.tracks import AudioTrack, chosen_tracks
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import check_duration, check_frame_size
from vbgm.support.progress import Progress
from vbgm.vision.pictures import Image
from vbgm.vision.sight.samples import choose_samples
from vbgm.vision.speech import BLOCK_SAMPLES, find_speech, speech_in
from vbgm.vision.voice import SPEECH_RATE
from vbgm.vision.watcher import Watcher

_STEREO = ("FL", "FR")


@dataclass(frozen=True)
class Footage:
    """What watching a picture gives."""

    analysis: Analysis
    thumbnails: Sequence[tuple[float, Image]] = ()
    warnings: tuple[str, ...] = ()
    origin_seconds: float = 0.0
    """A video file's timestamp for its first frame."""
    samples: Sequence[tuple[float, Image]] = ()
    """The few stills that sight looks at, each with the start of the stretch that it stands for."""


def watch_video(file: MediaFile, progress: Progress) -> Footage:
    """Analyse a video file's picture and sound."""
    with open_media(file) as container:
        tracks = chosen_tracks(container, file)
        reader = FrameReader(container, file.name)
        promised = reader.header.duration_seconds
        # Broadcast streams have no duration of their own, and FFmpeg's guess can be days out.
        if promised and container.format.name not in ("mpegts", "mpeg"):
            check_duration(promised)
        skip_smoothing(reader.stream)
        decode_ahead(reader.stream)
        watcher = Watcher(float(reader.stream.sample_aspect_ratio or 1))
        for seconds, frame in reader:
            if file.edit and round(seconds, 6) >= file.edit.duration_seconds:
                continue
            watcher.see(seconds, frame)
            progress("Watching", min(seconds / promised, 1.0) if promised else 0.0)
        cut_short = reader.ends_early()

    duration = round(reader.duration_seconds, 6)
    if file.edit:
        analysis = _finished(watcher, file.edit)
    else:
        analysis = watcher.finish(duration, reader.header.frame_rate)
        analysis = replace(analysis, timecode=reader.header.timecode)
    speech = find_speech(file, tracks, reader.origin_seconds, analysis.duration_seconds, progress)
    analysis = replace(analysis, speech=speech)
    warnings = (f"{file.name} is truncated: only its first {duration:.2f} s are there",)
    footage = _with_stills(analysis, watcher)
    return replace(footage, warnings=warnings * cut_short, origin_seconds=reader.origin_seconds)


def _with_stills(analysis: Analysis, watcher: Watcher) -> Footage:
    thumbnails = [
        (seconds, cv2.resize(still, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        for seconds, still in watcher.stills
    ]
    return Footage(analysis, thumbnails, samples=choose_samples(watcher.stills, analysis))


def watch_timeline(timeline: Timeline, progress: Progress) -> Footage:
    """Analyse a timeline, as it plays from its own media."""
    from vbgm.media.timelines.pictures import played_frames
    from vbgm.media.timelines.shots import edit_of
    from vbgm.media.timelines.sound import mixed_sound

    watcher, edit = Watcher(), edit_of(timeline)
    for number, frame in enumerate(played_frames(timeline)):
        watcher.see(number / edit.frame_rate, frame)
        progress("Watching", number / timeline.frames)
    analysis = _finished(watcher, edit)
    if timeline.sounds:
        blocks, stereo = mixed_sound(timeline, SPEECH_RATE, BLOCK_SAMPLES), AudioTrack(1, _STEREO)
        speech = speech_in(blocks, [stereo], edit.duration_seconds, progress)
        analysis = replace(analysis, speech=speech)
    return _with_stills(analysis, watcher)


def _finished(watcher: Watcher, edit: HostEdit) -> Analysis:
    known = (edit.cut_seconds, edit.dissolve_seconds)
    analysis = watcher.finish(edit.duration_seconds, edit.frame_rate, *known)
    return replace(analysis, timecode=edit.timecode, shots=edit.shots)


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
    analysis = _finished(watcher, timeline)
    if edit.sound:
        with open_media(edit.sound) as container:
            tracks = chosen_tracks(container, edit.sound)
        speech = find_speech(edit.sound, tracks, None, analysis.duration_seconds, progress)
        analysis = replace(analysis, speech=speech)
    return _with_stills(analysis, watcher)


def _decode_image(content: bytes, seconds: float) -> VideoFrame:
    try:
        with PIL.Image.open(io.BytesIO(content), formats=["JPEG", "PNG"]) as image:
            check_frame_size(*image.size)
            return VideoFrame.from_ndarray(np.asarray(image.convert("RGB")), format="rgb24")
    except PIL.Image.DecompressionBombError as error:
        raise LimitError(f"the frame at {seconds} s is past the limit on frame size") from error
    except (OSError, SyntaxError) as error:
        raise InputError(f"the frame at {seconds} s is not a whole JPEG or PNG file") from error
