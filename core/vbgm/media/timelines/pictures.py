"""A timeline's picture, frame by frame, from its clips' own files.

A clip that fills the frame is passed on as it is decoded. Anything else is drawn small, from the
bottom up. Titles and effects are left out.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from math import copysign

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vbgm.media.file import MediaFile
from vbgm.media.frames import skip_smoothing
from vbgm.media.source import open_media, picture_stream
from vbgm.media.stills import FramePicker, small_frame
from vbgm.media.timelines.timeline import Clip, Framing, Size, Source, Timeline
from vbgm.support.errors import InputError

# As many as 480 x 270, which is the most that vision picks from a frame.
DRAWN_PIXELS = 129_600
# Files that are kept open beyond those on screen, for an edit that cuts back and forth.
SPARE_FILES = 3
# A clip that plays backwards is decoded forwards, this many frames at a time.
REVERSED_FRAMES = 96
# Shapes that differ by less than this leave no bar that shows.
_SAME_SHAPE = 0.02
# Editors show the nearest frame of a clip whose frames do not fall on the timeline's.
_NEAREST_FRAMES = 0.49

_Image = NDArray[np.uint8]


def played_frames(timeline: Timeline) -> Iterator[VideoFrame]:
    """One for each frame of the timeline. They have its shape, but may differ in size."""
    with closing(_Projector(timeline)) as projector:
        for number, stack in enumerate(_stacks(timeline)):
            yield projector.frame(stack, number)


def drawn_size(timeline: Timeline) -> Size:
    """That of the frames that are drawn."""
    size = timeline.frame_size
    scale = (DRAWN_PIXELS / (size[0] * size[1])) ** 0.5
    return max(2 * round(size[0] * scale / 2), 2), max(2 * round(size[1] * scale / 2), 2)


def _stacks(timeline: Timeline) -> Iterator[list[Clip]]:
    """For each frame, the clips that can be shown on it, from the top down."""
    clips = [clip for clip in timeline.pictures if clip.media or clip.colour]
    spans = [clip.frames(timeline.frame_rate) for clip in clips]
    waiting = sorted(range(len(clips)), key=lambda index: -spans[index].start)
    playing: list[int] = []
    for number in range(timeline.frames):
        while waiting and spans[waiting[-1]].start <= number:
            playing.append(waiting.pop())
        playing = sorted((index for index in playing if number in spans[index]), reverse=True)
        yield [clips[index] for index in playing]


class _Reel:
    """An open file."""

    def __init__(self, source: Source) -> None:
        self.source, self.reformatter, self.files = source, VideoReformatter(), ExitStack()
        container = self.files.enter_context(open_media(MediaFile.at(source.path)))
        stream = picture_stream(container, str(source.path))
        skip_smoothing(stream)
        self._picker = FramePicker(container, stream)
        self.square_pixels = (stream.sample_aspect_ratio or 1) == 1
        self.seconds = 0.0
        """The latest time that was asked of it."""

    def frame(self, clip: Clip, seconds: float) -> VideoFrame:
        """What a clip of this file shows at a time on the timeline."""
        rate = self.source.frame_rate
        nudge = copysign(_NEAREST_FRAMES / rate, clip.speed) if rate else 0.0
        self.seconds = clip.source_seconds(seconds)
        if not (frame := self._picker.nearest(self.seconds + nudge)):
            raise InputError(f"{self.source.path} has no frame that can be decoded")
        return frame


class _Projector:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._rate = timeline, float(timeline.frame_rate)
        self._size = drawn_size(timeline)
        self._reels: list[_Reel] = []
        """The last was used last."""
        self._images: dict[Clip, dict[int, _Image]] = {}
        """What has been drawn ahead of each clip on screen, by frame."""

    def close(self) -> None:
        """Close the files."""
        for reel in self._reels:
            reel.files.close()

    def frame(self, stack: Sequence[Clip], number: int) -> VideoFrame:
        """What some clips, from the top down, show together."""
        seconds, layers = number / self._rate, []
        for clip in stack:
            level = min(float(clip.levels_at(np.array(seconds))), 1.0) if clip.levels else 1.0
            if level > 0:
                layers.append((clip, level))
            if level == 1 and self._fills(clip):
                break
        self._images = {c: self._images[c] for c, _ in layers if c in self._images}
        while len(self._reels) > len(layers) + SPARE_FILES:
            self._reels.pop(0).files.close()
        busy: list[_Reel] = []
        if len(layers) == 1 and self._plays_as_it_is(*layers[0]):
            reel = self._reel(layers[0][0], seconds, [])
            frame = reel.frame(layers[0][0], seconds)
            if reel.square_pixels and not frame.rotation:
                return frame
        canvas = np.zeros((*self._size[::-1], 4), np.uint8)
        for clip, level in reversed(layers):
            image = self._image(clip, number, busy)
            if level == 1 and self._fills(clip):
                canvas = image
            else:
                alpha = image[..., 3] * np.float32(level / 255)
                canvas = np.asarray(cv2.blendLinear(image, canvas, alpha, 1 - alpha))
        return VideoFrame.from_ndarray(
            np.asarray(cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB), np.uint8)
        )

    def _shown_size(self, clip: Clip) -> tuple[float, float]:
        source = self._timeline.sources.get(clip.media)
        width, height = (source and source.size) or self._size
        scale = clip.framing.zoom * min(self._size[0] / width, self._size[1] / height)
        return max(width * scale, 1.0), max(height * scale, 1.0)

    def _fills(self, clip: Clip) -> bool:
        """Whether nothing under it can show."""
        source = self._timeline.sources.get(clip.media)
        sides = zip(self._shown_size(clip), self._size, clip.framing[1:], strict=True)
        reaches = all(own / whole - 2 * abs(shift) > 1 - _SAME_SHAPE for own, whole, shift in sides)
        return reaches and not (source and source.has_alpha)

    def _plays_as_it_is(self, clip: Clip, level: float) -> bool:
        plain = level == 1 and clip.framing == Framing() and self._fills(clip)
        return plain and bool(clip.media) and clip.speed > 0

    def _reel(self, clip: Clip, seconds: float, busy: list[_Reel]) -> _Reel:
        """One file may be on screen twice, as in a dissolve between two of its shots."""
        source, wanted = self._timeline.sources[clip.media], clip.source_seconds(seconds)
        free = [reel for reel in self._reels if reel.source is source and reel not in busy]
        reel = min(free, key=lambda each: abs(wanted - each.seconds)) if free else _Reel(source)
        self._reels = [*(each for each in self._reels if each is not reel), reel]
        busy.append(reel)
        return reel

    def _image(self, clip: Clip, number: int, busy: list[_Reel]) -> _Image:
        """A clip alone in the frame, as RGBA."""
        number = number if clip.media and clip.speed else 0
        if number in (drawn := self._images.get(clip, {})):
            return drawn[number]
        if clip.colour:
            plain = np.full((*self._size[::-1], 3), clip.colour, np.uint8)
            frames, reformatter = iter([(0, VideoFrame.from_ndarray(plain))]), VideoReformatter()
        else:
            reel = self._reel(clip, number / self._rate, busy)
            stop = min(number + REVERSED_FRAMES, clip.frames(self._timeline.frame_rate).stop)
            numbers = range(stop - 1, number - 1, -1) if clip.speed < 0 else [number]
            frames = ((each, reel.frame(clip, each / self._rate)) for each in numbers)
            reformatter = reel.reformatter
        place = (self._shown_size(clip), np.multiply(clip.framing[1:], self._size).tolist())
        self._images[clip] = {
            each: small_frame(frame, reformatter, self._size, *place, "rgba")
            for each, frame in frames
        }
        return self._images[clip][number]
