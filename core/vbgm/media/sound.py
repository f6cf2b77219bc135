"""A file's sound, in step with its picture."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.layout import AudioLayout
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from vbgm.media.clock import MAX_GAP_SECONDS, continuous_packets
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, picture_stream
from vbgm.support.limits import MAX_DURATION_SECONDS

Samples = NDArray[np.float32]
"""Shape (channels, samples)."""

# Containers round timestamps to a millisecond or worse; only a larger step is a gap or an overlap.
MAX_JITTER_SECONDS = 0.025
# A codec fills its last packet, so sound that ends with the picture may run this far past it.
MAX_PADDING_SECONDS = 0.1
# A decoder needs the packets before a sound, and in a broadcast those lie ahead of their picture.
_RUN_UP_SECONDS = 1.0


def is_readable(stream: AudioStream) -> bool:
    """Whether FFmpeg can decode it. A broadcast may announce a track that never comes."""
    return stream.codec_context is not None and stream.layout.nb_channels > 0


def sound_stream(container: InputContainer) -> AudioStream | None:
    """The sound that a player would play, if there is any."""
    readable = filter(is_readable, container.streams.audio)
    return max(readable, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def read_sound(
    file: MediaFile, *, origin_seconds: float | None, rate: int, samples: int | None, block: int
) -> Iterator[Samples]:
    """The `sound_stream` as stereo blocks of `block` samples, padded or cut to `samples` in all.

    `origin_seconds` is the timestamp of the file's first frame; None for a file of sound alone.
    With None for `samples`, the blocks end where the sound does.
    """
    with open_media(file) as container:
        pieces: Iterable[tuple[int, Samples]] = ()
        if stream := sound_stream(container):
            layout = AudioLayout("mono" if stream.layout.nb_channels == 1 else "stereo")
            pieces = _placed(container, stream, layout, origin_seconds, rate)
        yield from _blocks(pieces, 2, samples or 0, block, samples or sys.maxsize)


def read_track(
    file: MediaFile,
    number: int,
    *,
    origin_seconds: float | None,
    rate: int,
    samples: int,
    block: int,
    to_its_end: bool = False,
) -> Iterator[Samples]:
    """As `read_sound`, for the audio track of that number from 1, with each channel as it is.

    With `to_its_end`, the blocks go on for as long as the track outlasts `samples`.
    """
    with open_media(file) as container:
        stream = container.streams.audio[number - 1]
        layout = stream.layout
        pieces = _placed(container, stream, layout, origin_seconds, rate)
        if to_its_end:
            pieces = _unbroken(pieces, samples, rate)
        limit = MAX_DURATION_SECONDS * rate if to_its_end else samples
        yield from _blocks(pieces, layout.nb_channels, samples, block, limit)


def read_stretch(
    container: InputContainer,
    stream: AudioStream,
    layout: AudioLayout,
    *,
    stamp_seconds: float,
    rate: int,
    samples: int,
    block: int,
) -> Iterator[Samples]:
    """Blocks of a stream from one of its timestamps on, without reading what comes before."""
    with suppress(av.FFmpegError):
        container.seek(max(round((stamp_seconds - _RUN_UP_SECONDS) * av.time_base), 0))
    pieces = _placed(container, stream, layout, stamp_seconds, rate, with_picture=False)
    return _blocks(pieces, layout.nb_channels, samples, block, samples)


def _unbroken(
    pieces: Iterable[tuple[int, Samples]], samples: int, rate: int
) -> Iterator[tuple[int, Samples]]:
    """The pieces, but for a codec's padding after `samples`, and strays long after the rest."""
    held, end = [], samples
    for position, piece in pieces:
        if position > end + MAX_GAP_SECONDS * rate:
            break
        end = max(end, position + piece.shape[1])
        held.append((position, piece))
        if end == samples or end > samples + MAX_PADDING_SECONDS * rate:
            yield from held
            held.clear()
    yield from ((at, piece[:, : samples - at]) for at, piece in held if at < samples)


def _placed(
    container: InputContainer,
    stream: AudioStream,
    layout: AudioLayout,
    origin_seconds: float | None,
    rate: int,
    *,
    with_picture: bool = True,
) -> Iterator[tuple[int, Samples]]:
    """Decoded pieces, each with the number of its first sample."""
    follows = with_picture and origin_seconds is not None
    picture = picture_stream(container, "the video") if follows else None
    resampler, resampling, position = av.AudioResampler(), None, None
    for packet in continuous_packets(container, picture, stream):
        if packet.stream.index != stream.index:
            continue
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            continue
        for frame in frames:
            if resampling != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                resampling = shape
                # A broadcast may go from stereo to surround and back.
                fits = frame.layout.nb_channels == layout.nb_channels
                resampler = av.AudioResampler("flt", frame.layout if fits else layout, rate)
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
    return np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1).T


def _blocks(
    pieces: Iterable[tuple[int, Samples]], channels: int, samples: int, size: int, limit: int
) -> Iterator[Samples]:
    """At least `samples` samples, and more while there are pieces, up to `limit`."""
    remaining = iter(pieces)
    current = next(remaining, None)
    for start in range(0, limit, size):
        end, reached = min(start + size, limit), samples
        block = np.zeros((channels, end - start), np.float32)
        while current is not None and current[0] < end:
            position, piece = current
            first, last = max(position, start), min(position + piece.shape[1], end)
            if first < last:
                block[:, first - start : last - start] = piece[
                    :, first - position : last - position
                ]
                reached = max(reached, last)
            if position + piece.shape[1] > end:
                break
            current = next(remaining, None)
        if current is None and reached <= start:
            return
        yield np.nan_to_num(block if current else block[:, : reached - start], posinf=0, neginf=0)
