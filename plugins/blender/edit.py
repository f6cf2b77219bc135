"""Frames and their times. A span of frames is a `range`, so its end is not part of it."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil

# The server asks for 12 to 30 frames a second. At the top of that, it finds the cuts inside a
# movie to the frame.
MAX_SENT_FRAME_RATE = 30
# The size that the server asks for, on the longer side.
FRAME_PIXELS = 320


def exact_frame_rate(fps: int, fps_base: float) -> Fraction:
    """Blender holds the 1.001 of 30000/1001 as a float32, which is good for six digits."""
    return fps / Fraction(f"{fps_base:.6g}")


def frame_step(frame_rate: Fraction) -> int:
    """The server gets to see one frame in this many."""
    return ceil(frame_rate / MAX_SENT_FRAME_RATE)


def small_percentage(width: int, height: int) -> int:
    """The resolution percentage at which a picture is about as large as the server asks for."""
    return min(max(round(100 * FRAME_PIXELS / max(width, height)), 1), 100)


def overlap(one: range, other: range) -> range:
    """The frames that are in both."""
    return range(max(one.start, other.start), min(one.stop, other.stop))


def hull(spans: Iterable[range]) -> range:
    """From the first start to the last end; empty if there are no spans."""
    edges = [edge for span in spans for edge in (span.start, span.stop)]
    return range(min(edges, default=0), max(edges, default=0))


def runs_of(frames: Iterable[int], step: int) -> list[range]:
    """Rising frames, as runs that are `step` apart."""
    runs: list[range] = []
    for frame in frames:
        first = runs.pop().start if runs and frame == runs[-1][-1] + step else frame
        runs.append(range(first, frame + 1, step))
    return runs
