"""What an editor does to a picture's frames for social media."""

import cv2
import numpy as np


def cropped(frame, aspect, zoom=1.0, across=0.5, down=0.5):
    """The largest part of that shape, made smaller by the zoom, at those shares of its room."""
    height, width = frame.shape[:2]
    rows = round(min(height, width / aspect) / zoom)
    columns = round(rows * aspect)
    top, left = round((height - rows) * down), round((width - columns) * across)
    return np.ascontiguousarray(frame[top : top + rows, left : left + columns])


def padded(frame, size, *, blurred=False, place=0.5):
    """The whole frame inside one of that width and height, over black or a blur of itself."""
    scale = min(size[0] / frame.shape[1], size[1] / frame.shape[0])
    inner = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    whole = cv2.resize(cv2.resize(frame, (6, 6), interpolation=cv2.INTER_AREA), size) * blurred
    top, left = (round((whole.shape[axis] - inner.shape[axis]) * place) for axis in (0, 1))
    whole[top : top + len(inner), left : left + inner.shape[1]] = inner
    return whole


def graded(frame):
    """Lifted, warmer, and with more contrast."""
    return (300 * (frame / 255) ** 0.75 * (1.1, 1, 0.85) - 15).clip(0, 255).astype(np.uint8)


def captioned(frame, number):
    """With white words on a dark band, which change every 30 frames."""
    frame, (height, width) = frame.copy(), frame.shape[:2]
    frame[round(0.74 * height) : round(0.84 * height)] //= 4
    words, corner = f"WORDS {number // 30 * 7919}", (width // 10, round(0.82 * height))
    return cv2.putText(frame, words, corner, cv2.FONT_HERSHEY_SIMPLEX, height / 450, (255,) * 3)


# Each takes a frame and its number.
VERSIONS = {
    "9:16": lambda frame, _: cropped(frame, 9 / 16),
    "9:16 to one side, captioned": lambda frame, n: captioned(cropped(frame, 9 / 16, 1, 0.8), n),
    "square to one side, graded": lambda frame, _: graded(cropped(frame, 1, 1, 0.15)),
    "punched in by 10%": lambda frame, _: cropped(frame, 16 / 9, 1.1),
    "punched in to a corner": lambda frame, _: cropped(frame, 16 / 9, 1.5, 0.9, 0.2),
    "pillarboxed": lambda frame, _: padded(frame, (336, 144)),
    "high in 9:16, captioned": lambda frame, n: captioned(padded(frame, (144, 256), place=0.3), n),
    "over a blur, graded": lambda frame, _: graded(padded(frame, (144, 256), blurred=True)),
    "all at once": lambda frame, n: captioned(
        padded(graded(cropped(frame, 1, 1.1)), (144, 256), blurred=True), n
    ),
}
