"""A video's frames, each with the time at which a player shows it."""

import heapq
from collections import deque
from collections.abc import Iterator

import av
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideDataType
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vbgm.media.clock import continuous_packets
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media, picture_stream, read_header
from vbgm.support.errors import InputError
from vbgm.support.limits import check_duration, check_frame_size
from vbgm.support.threads import USABLE_CORES

# AVI has no presentation times: frames come out in order, but their timestamps swapped with those
# of up to this many neighbours.
REORDER_FRAMES = 4
# Some phones give the last frame a token length, far under this.
MIN_FRAME_SECONDS = 0.002
# From this height, a pixel as watched spans three of H.264's smallest blocks. With no smoothing at
# all, low-rate encodes of that size gave the same cuts, and a visual beat or two more or fewer.
UNSMOOTHED_LINES = 1080
# A decoder has a frame in hand for each thread, and each waits for those that it is decoded from.
# With FFmpeg's one spare thread, a tenth of the cores' time is idle while the reader is busy.
# FFmpeg advises against more than 16.
_BUSY_READERS_THREADS = min(USABLE_CORES + 4, 16)


def skip_smoothing(stream: VideoStream) -> None:
    """Spare the decoder the smoothing of blocks that is lost at the size watched.

    The error is carried on by frames that others are decoded from, and shows in smaller pictures.
    """
    decoder = stream.codec_context
    large = min(stream.width, stream.height) >= UNSMOOTHED_LINES
    decoder.options["skip_loop_filter"] = "all" if large and decoder.name == "h264" else "noref"


def decode_ahead(stream: VideoStream) -> None:
    """Have the decoder go on working while its reader spends time on each frame."""
    stream.codec_context.thread_count = _BUSY_READERS_THREADS


def is_mirrored(frame: VideoFrame) -> bool:
    """Whether the frame is to be turned upside down, as in a mirror, before its `rotation`."""
    if (stored := frame.side_data.get(SideDataType.DISPLAYMATRIX)) is None:
        return False
    a, b, _, c, d, *_ = memoryview(stored).cast("i")
    return a * d < b * c


class FrameReader:
    """Iterate once for (seconds, frame). Times count from the first frame that is shown."""

    def __init__(self, container: InputContainer, name: str) -> None:
        self._container, self._name = container, name
        self.stream = picture_stream(container, name)
        self.header = read_header(container, self.stream)
        self.origin_seconds = 0.0
        """The first frame's own timestamp."""
        self.duration_seconds = 0.0
        """To the end of the latest frame read."""
        self._last_packet_seconds = 0.0

    def __iter__(self) -> Iterator[tuple[float, VideoFrame]]:
        usual = 1 / self.header.frame_rate
        previous = None
        for stamp, frame in self._in_order(usual):
            if previous is None:
                self.origin_seconds = stamp
            seconds = stamp - self.origin_seconds
            if previous is not None and seconds <= previous:
                seconds = previous + usual
            stated = float(frame.duration * (self.stream.time_base or 0))
            lasts = stated if stated > min(usual / 10, MIN_FRAME_SECONDS) else usual
            previous, self.duration_seconds = seconds, seconds + lasts
            check_duration(self.duration_seconds)
            check_frame_size(frame.width, frame.height)
            yield seconds, frame
        if previous is None:
            raise InputError(f"{self._name} has no frame that can be decoded")

    def ends_early(self) -> bool:
        """After reading: whether the file stops well short of what its header promises."""
        unit = self.stream.time_base or 0
        if self.stream.duration is not None:
            promised = float(((self.stream.start_time or 0) + self.stream.duration) * unit)
            reached = self.origin_seconds + self.duration_seconds
        else:
            # Matroska states only the longest stream's length, which may be the sound's.
            promised, reached = self.header.duration_seconds or 0.0, self._last_packet_seconds
        return reached < promised - max(0.5, 2 / self.header.frame_rate)

    def _in_order(self, usual_seconds: float) -> Iterator[tuple[float, VideoFrame]]:
        frames: deque[VideoFrame] = deque()
        stamps: list[float] = []
        latest = -usual_seconds
        for frame in self._decoded():
            unit = self.stream.time_base
            latest = latest + usual_seconds if frame.pts is None else float(frame.pts * (unit or 0))
            frames.append(frame)
            heapq.heappush(stamps, latest)
            if len(frames) > REORDER_FRAMES:
                yield heapq.heappop(stamps), frames.popleft()
        yield from zip(sorted(stamps), frames, strict=True)

    def _decoded(self) -> Iterator[VideoFrame]:
        decoder = self.stream.codec_context
        decoder.thread_type = "AUTO"
        for packet in continuous_packets(
            self._container, self.stream, *self._container.streams.audio
        ):
            if packet.pts is not None:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._last_packet_seconds = max(self._last_packet_seconds, end)
            if packet.stream.index != self.stream.index:
                continue
            # A packet cut off by the file's end would take the frames still in the decoder with it.
            if (
                packet.is_corrupt
                and not packet.is_keyframe
                and self._container.format.name != "mpegts"
            ):
                continue
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError:
                continue
        try:
            yield from decoder.decode(None)
        except av.FFmpegError:
            return


def picture_seconds(file: MediaFile) -> float:
    """How long the picture lasts. It is decoded to find out, since headers mislead."""
    with open_media(file) as container:
        reader = FrameReader(container, file.name)
        deque(reader, maxlen=0)
        return reader.duration_seconds


def first_frame_seconds(file: MediaFile) -> float:
    """The timestamp of the first frame that is shown: second 0 of everything that vbgm writes."""
    with open_media(file) as container:
        reader = FrameReader(container, file.name)
        next(iter(reader))
        return reader.origin_seconds
