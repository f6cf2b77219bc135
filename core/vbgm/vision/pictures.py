"""Frames of any size, depth and orientation, reduced to one small form."""

from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter
from numpy.typing import NDArray

Image = NDArray[Any]
"""OpenCV's arrays: (height, width) or (height, width, channels)."""

# As many pixels as 160 x 90. Optical flow at this size costs a fraction of decoding 1080p.
PICTURE_PIXELS = 14_400
# Scaling by picking pixels is by far the cheapest; averaging about 3 x 3 removes most aliasing.
OVERSAMPLING = 3
MAX_ASPECT = 6.0
# Limited-range video codes black as 16; noise in a black bar stays under this.
BLACK_LUMA = 26
_LUMA = np.clip((np.arange(256) - 16) * 255 / 219, 0, 255).round().astype(np.uint8)


@dataclass(frozen=True)
class Picture:
    """A frame as the detectors see it: upright, in square pixels."""

    seconds: float
    grey: Image
    """uint8, 0 for black."""
    sketch: Image
    """float32 (height, width, 3): luma and the two chroma planes at a quarter of the size."""
    keyframe: bool


def over_black(frame: VideoFrame) -> VideoFrame:
    """A frame as it shows. A title may move in its alpha alone, over colours that nobody sees."""
    if not any(component.is_alpha for component in frame.format.components):
        return frame
    shown = cv2.cvtColor(frame.to_ndarray(format="rgba"), cv2.COLOR_RGBA2mRGBA)
    return VideoFrame.from_ndarray(np.asarray(shown, np.uint8), format="rgba")


class Reducer:
    """Gives every frame of one video the size that it gave the first."""

    def __init__(self, pixel_aspect: float = 1.0) -> None:
        self._pixel_aspect = pixel_aspect
        self._reformatter = VideoReformatter()
        self._size: tuple[int, int] | None = None
        self._turns = 0

    def reduce(self, seconds: float, frame: VideoFrame) -> Picture:
        """The small form of a frame."""
        if self._size is None:
            aspect = frame.width * self._pixel_aspect / frame.height
            height = (PICTURE_PIXELS / min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT)) ** 0.5
            self._size = (round(PICTURE_PIXELS / height), round(height))
            self._turns = round(frame.rotation / 90) % 4
        width, height = self._size
        luma, *chroma = self._picked_planes(over_black(frame), width)
        grey = cv2.LUT(cv2.resize(luma, self._size, interpolation=cv2.INTER_AREA), _LUMA)
        quarter = (width // 4, height // 4)
        colour = [
            cv2.resize(plane, self._size, interpolation=cv2.INTER_NEAREST) for plane in chroma
        ]
        whole = cv2.merge([grey, *colour])[: 4 * quarter[1], : 4 * quarter[0]]
        sketch = cv2.resize(whole, quarter, interpolation=cv2.INTER_AREA)
        if self._turns:
            grey, sketch = (np.rot90(image, self._turns).copy() for image in (grey, sketch))
        return Picture(seconds, grey, sketch.astype(np.float32), frame.key_frame)

    def still(self, frame: VideoFrame) -> Image:
        """An upright RGB picture of a frame, at twice the size of the reduced ones."""
        assert self._size is not None
        width, height = self._size
        picked = over_black(frame).reformat(
            2 * width, 2 * height, "rgb24", interpolation=Interpolation.POINT, threads=1
        )
        return np.rot90(picked.to_ndarray(), self._turns).copy()

    def _picked_planes(self, frame: VideoFrame, width: int) -> list[Image]:
        """Luma and chroma in 8-bit limited range, at about `OVERSAMPLING` times `width`."""
        # Pixels picked at uneven steps would make a slow pan pulse.
        step = max(round(frame.width / width / OVERSAMPLING), 1)
        # Most video is in this form already, and picking from it directly is much the fastest.
        if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
            frame = self._reformatter.reformat(
                frame,
                frame.width // step,
                max(frame.height // step, 1),
                "yuv420p",
                interpolation=Interpolation.POINT,
                src_color_range=frame.color_range,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            step = 1
        planes = (
            np.frombuffer(cast("bytes", plane), np.uint8).reshape(plane.height, -1)[
                ::step, : plane.width
            ]
            for plane in frame.planes
        )
        return [
            cv2.resize(
                plane, (max(plane.shape[1] // step, 1), len(plane)), interpolation=cv2.INTER_NEAREST
            )
            for plane in planes
        ]


class ActiveArea:
    """The part of the frame inside any black bars, as far as the frames so far show it."""

    def __init__(self) -> None:
        self._lit: Image | None = None
        self.rows = self.columns = slice(None)

    def see(self, picture: Picture) -> None:
        """Widen the area to all that this picture lights."""
        self._lit = picture.grey if self._lit is None else cv2.max(self._lit, picture.grey)
        lit = self._lit > _LUMA[BLACK_LUMA]
        self.rows, self.columns = (self._span(lit.any(axis=axis)) for axis in (1, 0))

    def of_sketch(self, sketch: Image) -> Image:
        """The active part of a quarter-size image."""
        rows, columns = (
            slice(span.start and -(-span.start // 4), span.stop and span.stop // 4)
            for span in (self.rows, self.columns)
        )
        return sketch[rows, columns]

    @staticmethod
    def _span(lit: Image) -> slice:
        # Bars are equal and never cover most of the frame; a title on black is no letterbox.
        margin = min(int(lit.argmax()), int(lit[::-1].argmax()))
        return slice(margin, len(lit) - margin) if 0 < margin < 0.36 * len(lit) else slice(None)
