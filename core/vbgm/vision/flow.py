"""Optical flow between two pictures."""

import cv2
import numpy as np

from vbgm.vision.pictures import Image


class FlowEstimator:
    """Dense inverse search (Kroeger et al., 2016), set for pictures of about 160 x 90."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(1)

    def between(self, first: Image, second: Image) -> Image:
        """Where each pixel of `first` is in `second`, in pixels; shape (height, width, 2)."""
        flow: Image = self._search.calc(first, second, None)  # type: ignore[call-overload]
        return flow

    def aligned(self, first: Image, second: Image) -> Image:
        """`second`, with its motion since `first` undone."""
        height, width = first.shape
        flow = self.between(first, second)
        across = flow[..., 0] + np.arange(width, dtype=np.float32)
        down = flow[..., 1] + np.arange(height, dtype=np.float32)[:, None]
        return cv2.remap(second, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
