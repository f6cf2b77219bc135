"""Chosen frames of a movie, without decoding all that comes before them, and small copies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from vbgm.media.source import packets
from vbgm.support.limits import MAX_DURATION_SECONDS

# These have an index and true presentation times. AVI and MPEG streams lack one or the other.
_INDEXED_FORMATS = frozenset({"mov", "matroska", "mxf"})
# A seek empties the decoder's threads, so it has to save at least this much.
MIN_SEEK_SECONDS = 0.5
# With no index, a shorter gap is decoded through, since the keyframe before may be as far away.
BLIND_SEEK_SECONDS = 4.0
_EARLIER_SECONDS = (0, 1, 4, 16, 64, 100 * MAX_DURATION_SECONDS)
JPEG_QUALITY = 90


def seeks_exactly(container: InputContainer) -> bool:
    """Whether a `FramePicker` is right to the frame in this file."""
    return container.format.name.partition(",")[0] in _INDEXED_FORMATS


class FramePicker:
    """The frame that shows at any moment of a movie. It is quickest when the moments rise."""

    def __init__(self, container: InputContainer, stream: VideoStream) -> None:
        self._container, self._stream = container, stream
        self._unit = float(stream.time_base or 1)
        self._origin = max(stream.start_time or 0, 0)
        self._frames: Iterator[VideoFrame] | None = None
        self._shown: VideoFrame | None = None
        self._coming: VideoFrame | None = None
        self._tick = 0
        stream.codec_context.thread_type = "AUTO"

    def at(self, seconds: float) -> VideoFrame | None:
        """None before the first frame. After the last, that one.

        As in Blender, the time is rounded to the file's own unit, and a frame that starts even one
        unit later is not yet showing.
        """
        tick = self._origin + int(round(seconds / self._unit, 6) + 0.5)
        if self._frames is None or self._is_behind(tick) or self._is_far_ahead(tick):
            self._seek(tick)
        assert self._frames is not None
        while self._coming and (self._coming.pts or 0) <= tick:
            self._shown, self._coming = self._coming, next(self._frames, None)
        self._tick = tick
        return self._shown

    def nearest(self, seconds: float) -> VideoFrame | None:
        """As `at`, but the first frame shows before its time. None if none can be decoded."""
        return self.at(max(seconds, 0.0)) or self._coming

    def seconds_past_end(self, seconds: float) -> float:
        """How long after the start of the last frame lies the time that was just asked for."""
        if self._coming or not self._shown:
            return 0.0
        return seconds - ((self._shown.pts or 0) - self._origin) * self._unit

    def _is_behind(self, tick: int) -> bool:
        return tick < min(self._tick, (self._shown.pts or 0) if self._shown else self._tick)

    def _is_far_ahead(self, tick: int) -> bool:
        if not self._coming or (gap := (tick - self._tick) * self._unit) < MIN_SEEK_SECONDS:
            return False
        index = self._stream.index_entries
        if not seeks_exactly(self._container) or (entry := index.search_timestamp(tick)) < 0:
            return gap > BLIND_SEEK_SECONDS
        return (index[entry].timestamp - self._tick) * self._unit > MIN_SEEK_SECONDS

    def _seek(self, tick: int) -> None:
        """With no index, a seek may land after the last keyframe, and has to be tried earlier."""
        for early_seconds in _EARLIER_SECONDS:
            target = tick - round(early_seconds / self._unit)
            # What cannot seek is read on from where it is.
            with suppress(av.FFmpegError):
                self._container.seek(max(target, 0), stream=self._stream)
            self._frames = _decoded(self._container, self._stream)
            self._shown, self._coming = None, next(self._frames, None)
            if target <= 0 or (self._coming and (self._coming.pts or 0) <= tick):
                return


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
    for packet in chain(packets(container, stream), [None]):
        with suppress(av.FFmpegError):
            yield from stream.codec_context.decode(packet)


def upright_size(frame: VideoFrame) -> tuple[int, int]:
    """Its width and height as it shows."""
    turned = round(frame.rotation / 90) % 2
    return (frame.height, frame.width) if turned else (frame.width, frame.height)


def has_alpha(frame: VideoFrame) -> bool:
    """Whether what lies under it may show."""
    return frame.format.has_palette or any(each.is_alpha for each in frame.format.components)


def small_frame(
    frame: VideoFrame,
    reformatter: VideoReformatter,
    size: Sequence[int],
    shown_size: Sequence[float],
    shift: Sequence[float] = (0, 0),
    pixels: str = "bgr24",
) -> NDArray[np.uint8]:
    """An empty image of `size`, with the frame on it: upright, at `shown_size` and centred."""
    # Picking pixels is by far the cheapest way down to twice the size. The rest is averaged.
    step = max(int(0.5 / max(np.divide(shown_size, upright_size(frame))) + 0.1), 1)
    width, height = max(frame.width // step, 1), max(frame.height // step, 1)
    picked = reformatter.reformat(
        frame, width, height, pixels, interpolation=Interpolation.POINT, threads=1
    )
    upright = np.rot90(picked.to_ndarray(), round(frame.rotation / 90))
    picked_size = np.array(upright.shape[1::-1])
    scale = np.divide(shown_size, picked_size)
    corner = (np.array(size) - 1 - scale * (picked_size - 1)) / 2 + shift
    placed = cv2.warpAffine(upright, np.column_stack([np.diag(scale), corner]), size)
    return np.asarray(placed, np.uint8)


def jpeg_of(image: NDArray[np.uint8]) -> bytes:
    """A BGR image, as a server is sent it."""
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
