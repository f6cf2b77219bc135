"""A file's sound, in step with its picture."""

from collections.abc import Iterable, Iterator
from itertools import count

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from vbgm.media.clock import continuous_packets
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, picture_stream

Samples = NDArray[np.float32]
"""Shape (channels, samples)."""

# Containers round timestamps to a millisecond or worse; only a larger step is a gap or an overlap.
MAX_JITTER_SECONDS = 0.025


def sound_stream(container: InputContainer) -> AudioStream | None:
    """The sound that a player would play, if there is any."""
    readable = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return max(readable, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def read_sound(
    file: MediaFile, *, origin_seconds: float | None, rate: int, samples: int | None, block: int
) -> Iterator[Samples]:
    """Stereo blocks of `block` samples, `samples` in all, padded with silence where there is none.

    `origin_seconds` is the timestamp of the file's first frame; None for a file of sound alone.
    With None for `samples`, the blocks end where the sound does.
    """
    with open_media(file) as container:
        pieces = _placed(container, file.name, origin_seconds, rate)
        yield from _blocks(pieces, samples, block)


def _placed(
    container: InputContainer, name: str, origin_seconds: float | None, rate: int
) -> Iterator[tuple[int, Samples]]:
    """Decoded pieces, each with the number of its first sample."""
    stream = sound_stream(container)
    if stream is None:
        return
    picture = None if origin_seconds is None else picture_stream(container, name)
    resampler, resampling, position = av.AudioResampler(), None, None
    for packet in continuous_packets(container, picture, stream):
        if packet.stream.index != stream.index:
            continue
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            continue
        for frame in frames:
            mono = frame.layout.nb_channels == 1
            if resampling != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                resampling = shape
                resampler = av.AudioResampler("fltp", "mono" if mono else "stereo", rate)
            if frame.pts is not None and stream.time_base:
                stamp = float(frame.pts * stream.time_base)
                origin_seconds = stamp if origin_seconds is None else origin_seconds
                stamped = round((stamp - origin_seconds) * rate)
                if position is None or abs(stamped - position) > MAX_JITTER_SECONDS * rate:
                    position = stamped
            frame.pts = None
            for piece in map(_samples, resampler.resample(frame)):
                yield position or 0, piece
                position = (position or 0) + piece.shape[1]


def _samples(frame: AudioFrame) -> Samples:
    return np.nan_to_num(np.asarray(frame.to_ndarray(), np.float32), posinf=0, neginf=0)


def _blocks(
    pieces: Iterable[tuple[int, Samples]], samples: int | None, size: int
) -> Iterator[Samples]:
    remaining = iter(pieces)
    current = next(remaining, None)
    for start in count(0, size) if samples is None else range(0, samples, size):
        end = start + size if samples is None else min(start + size, samples)
        block, last = np.zeros((2, end - start), np.float32), start
        while current is not None and current[0] < end:
            position, piece = current
            first, last = max(position, start), min(position + piece.shape[1], end)
            if first < last:
                block[:, first - start : last - start] = piece[
                    :, first - position : last - position
                ]
            if position + piece.shape[1] > end:
                break
            current = next(remaining, None)
        if samples is None and current is None:
            if last > start:
                yield block[:, : last - start]
            return
        yield block
