"""How much two pictures differ, and how much of that motion cannot explain."""

import cv2
import numpy as np

from vbgm.vision.flow import FlowEstimator
from vbgm.vision.pictures import ActiveArea, Image, Picture

# What a level of chroma counts for in a change of look, beside a level of luma.
CHROMA_WEIGHT = 1.5
# Added to a picture's variance, so that noise in a flat one does not count as structure.
_FLAT_VARIANCE = 30.0
# A place that changes by fewer 8-bit levels than this is still, as a caption or a logo is.
_STILL_LEVELS = 12
# Under an overlay, detail is clipped to this many levels, or crisp text would outweigh the scene.
_DETAIL_LEVELS = 20


def look_change(first: Image, second: Image) -> float:
    """The mean difference between two sketches, in 8-bit levels. Chroma weighs more."""
    luma, blue, red, _ = cv2.mean(cv2.absdiff(first, second))
    return float(luma + CHROMA_WEIGHT * (blue + red))


def contrast_of(change: float) -> float:
    """A `look_change` as a `Cut.contrast`."""
    return round(change / (change + 50), 3)


class PictureComparer:
    """Compares pictures inside their black bars."""

    def __init__(self, area: ActiveArea) -> None:
        self._area, self._flow = area, FlowEstimator()

    def mismatch(self, first: Picture, second: Picture, *, overlaid: bool = False) -> float:
        """0 for one scene, moved or lit differently; about 1 for unrelated ones.

        With `overlaid`, what has not changed at all, such as a caption or a logo, is left out.
        """
        active = (self._area.rows, self._area.columns)
        aligned = self._flow.aligned(first.grey, second.grey)
        details = []
        for grey in (first.grey, aligned):
            values = grey[active].astype(np.float32)
            details.append(cv2.blur(values, (2, 2)) - cv2.blur(values, (15, 15)))
        if overlaid:
            moved = cv2.blur(cv2.absdiff(first.grey, second.grey)[active], (5, 5)) > _STILL_LEVELS
            # Where most of the picture is still, it is the overlay that has come or gone.
            counted = moved if moved.mean() > 0.5 else 1
            details = [each.clip(-_DETAIL_LEVELS, _DETAIL_LEVELS) * counted for each in details]
        variances = [float(np.mean(detail**2)) for detail in details]
        shared = float(np.mean(details[0] * details[1]))
        structure = 1 - (shared + 1) / ((variances[0] + 1) * (variances[1] + 1)) ** 0.5
        # Pictures with no structure to compare, such as plain cards, differ by their colour alone.
        flatness = _FLAT_VARIANCE / (_FLAT_VARIANCE + 10 * min(variances))
        return max(structure, flatness * min(look_change(first.sketch, second.sketch) / 30, 1.0))
