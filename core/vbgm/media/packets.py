"""A picture's packets, timed for a new file in which the first frame is at 0."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from vbgm.media.clock import continuous_packets
from vbgm.media.file import MediaFile
from vbgm.media.frames import REORDER_FRAMES, FrameReader
from vbgm.media.source import open_media, read_header


def copied_packets(
    file: MediaFile,
    source: InputContainer,
    picture: VideoStream,
    origin_seconds: float,
    duration_seconds: float,
) -> Iterator["av.Packet[Stream]"]:
    """Packets from the first keyframe on, each with a time to show it and a rising decode time."""
    unit = picture.time_base or Fraction(1, 90_000)
    origin, end = round(origin_seconds / unit), round(duration_seconds / unit)
    frame = max(round(1 / read_header(source, picture).frame_rate / unit), 1)
    reordered = source.format.name == "avi" and picture.codec_context.has_b_frames
    shown = _shown_seconds(file) if reordered else {}
    head_start = REORDER_FRAMES * frame
    packets = continuous_packets(source, picture)
    opening = list(islice(packets, 4 * REORDER_FRAMES))
    # An iPhone's file may have a frame decoded after it is shown, which no muxer accepts.
    lateness = [p.dts - p.pts for p in opening if p.dts is not None and p.pts is not None]
    advance = head_start if reordered else max([0, *lateness])
    last_dts = None
    trimmed: list[av.Packet[Stream]] = []
    for packet in chain(opening, packets):
        if packet.is_corrupt and source.format.name != "mpegts":
            continue
        if last_dts is None and not packet.is_keyframe and (packet.pts or 0) < origin:
            continue
        if packet.pts in shown:
            pts = round(shown[packet.pts] / unit)
        else:
            stamps = (stamp - origin for stamp in (packet.pts, packet.dts) if stamp is not None)
            pts = next(stamps, 0 if last_dts is None else last_dts + frame)
        # Matroska stores no decode times, and FFmpeg cannot work out the first few.
        dts = -head_start if packet.dts is None else packet.dts - origin - advance
        last_dts = dts if last_dts is None else max(dts, last_dts + 1)
        packet.pts, packet.dts = max(pts, last_dts), last_dts
        packet.duration = packet.duration or frame
        # Frames that an edit list trims off the end go, unless a shown frame is decoded from them.
        # Those have to stay, and take no time.
        if packet.is_discard and pts >= end:
            packet.pts, packet.duration = max(end + len(trimmed), last_dts), 1
            trimmed = [*trimmed, packet][: 4 * REORDER_FRAMES]
            continue
        yield from trimmed
        trimmed = []
        yield packet


def _shown_seconds(file: MediaFile) -> dict[int | None, float]:
    """When each packet's frame is shown, by its timestamp. AVI tells that only to a decoder."""
    with open_media(file) as container:
        frames = FrameReader(container, file.name)
        return {frame.pts: seconds for seconds, frame in frames if frame.pts is not None}
