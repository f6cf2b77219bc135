"""Frames, shots and channels. A span of frames is a `range`, so its end is not part of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

# The server asks for 12 to 30 frames a second. At the top of that, it finds the cuts inside a
# movie to the frame.
MAX_SENT_FRAME_RATE = 30


@dataclass(frozen=True)
class Layer:
    """A strip's part in the picture on one frame."""

    name: str
    title: bool = False
    hides_below: bool = False


def exact_frame_rate(fps: int, fps_base: float) -> Fraction:
    """Blender holds the 1.001 of 30000/1001 as a float32, which is good for six digits."""
    return fps / Fraction(f"{fps_base:.6g}")


def sent_frames(span: range, frame_rate: Fraction) -> range:
    """The frames that the server gets to see."""
    return span[:: ceil(frame_rate / MAX_SENT_FRAME_RATE)]


def overlap(one: range, other: range) -> range:
    """The frames that are in both."""
    return range(max(one.start, other.start), min(one.stop, other.stop))


def hull(spans: Iterable[range]) -> range:
    """From the first start to the last end; empty if there are no spans."""
    edges = [edge for span in spans for edge in (span.start, span.stop)]
    return range(min(edges, default=0), max(edges, default=0))


def cut_frames(
    span: range, boundaries: Iterable[int], layers_at: Callable[[int], Iterable[Layer]]
) -> list[int]:
    """The strip boundaries that change what is seen. `layers_at` gives a frame's, from the top."""
    return [
        frame
        for frame in sorted(set(boundaries))
        if frame in span[1:] and _shot(layers_at(frame - 1)) != _shot(layers_at(frame))
    ]


def _shot(layers: Iterable[Layer]) -> set[str]:
    """A title is a shot only with no picture under it, or every subtitle would be a cut."""
    pictures: set[str] = set()
    titles: set[str] = set()
    for layer in layers:
        (titles if layer.title else pictures).add(layer.name)
        if layer.hides_below:
            break
    return pictures or titles
