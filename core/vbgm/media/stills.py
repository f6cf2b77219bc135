"""Chosen frames of a movie, without decoding all that comes before them."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vbgm.media.source import packets

# These have an index and true presentation times. AVI and MPEG streams lack one or the other.
_INDEXED_FORMATS = frozenset({"mov", "matroska", "mxf"})
# A shorter gap is decoded through, since a seek goes back to a keyframe that may be as far away.
MIN_SEEK_SECONDS = 4.0


def seeks_exactly(container: InputContainer) -> bool:
    """Whether `frames_at` can be trusted in this file."""
    return container.format.name.partition(",")[0] in _INDEXED_FORMATS


def frames_at(
    container: InputContainer, stream: VideoStream, numbers: Iterable[int], frame_rate: float
) -> Iterator[tuple[int, VideoFrame]]:
    """The frame that shows at each `number / frame_rate` seconds. Any that has none is left out.

    As in Blender, that time is rounded to the file's own unit, and a frame that starts even one
    unit later is not yet showing.
    """
    ticks_per_frame = float(
        1 / ((stream.time_base or 1) * Fraction(frame_rate).limit_denominator())
    )
    origin, wanted = max(stream.start_time or 0, 0), deque(sorted(set(numbers)))

    def tick_of(number: int) -> int:
        return origin + int(number * ticks_per_frame + 0.5)

    stream.codec_context.thread_type = "AUTO"
    while wanted:
        sought = wanted[0]
        container.seek(tick_of(sought), stream=stream)
        shown, place = None, 0.0
        for frame in _decoded(container, stream):
            place = ((frame.pts or 0) - origin) / ticks_per_frame
            while wanted and tick_of(wanted[0]) < (frame.pts or 0):
                number = wanted.popleft()
                if shown:
                    yield number, shown
            if not wanted or (
                wanted[0] != sought and wanted[0] - place > MIN_SEEK_SECONDS * frame_rate
            ):
                break
            shown = frame
        else:
            yield from ((number, shown) for number in wanted if shown and number < place + 0.5)
            return


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
    for packet in packets(container, stream):
        yield from stream.codec_context.decode(packet)
    yield from stream.codec_context.decode(None)
