"""One clock for picture and sound, across timestamps that restart or leap."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Stream
from av.video.stream import VideoStream

from vbgm.media.source import packets

# Broadcast formats may leap ahead at a splice; FFmpeg's own limit for telling that from a pause.
MAX_GAP_SECONDS = 10.0
# Sound and picture are interleaved this closely, so a larger step back is a restart.
MAX_STEP_BACK_SECONDS = 0.5
# Some twenty seconds of sound. After waiting that long, a stream goes on without the picture.
_MAX_HELD_PACKETS = 1000


@dataclass
class _Position:
    segment: int = 0
    last: float | None = None
    end: float = 0.0
    """The latest time that a packet has reached, once shifted."""


def continuous_packets(
    container: InputContainer, picture: VideoStream | None, *others: Stream
) -> Iterator["av.Packet[Stream]"]:
    """Packets whose timestamps run on where the file's restart, as in two recordings joined.

    The picture is laid end to end, and other streams move by as much as the picture did, so that
    they stay in step with it.
    """
    streams = [*filter(None, [picture]), *others]
    may_leap = Flags.ts_discont in Flags(container.format.flags)
    positions = {stream.index: _Position() for stream in streams}
    lead, shifts = positions[streams[0].index], [0.0]
    held: list[av.Packet[Stream]] = []

    def shifted(packet: "av.Packet[Stream]") -> "av.Packet[Stream]":
        position, unit = positions[packet.stream.index], float(packet.time_base)
        shift = round(shifts[min(position.segment, len(shifts) - 1)] / unit)
        if packet.dts is not None:
            packet.dts += shift
        if packet.pts is not None:
            packet.pts += shift
            position.end = max(position.end, (packet.pts + (packet.duration or 0)) * unit)
        return packet

    for packet in packets(container, *streams):
        position = positions[packet.stream.index]
        if packet.dts is not None:
            now = float(packet.dts * packet.time_base)
            step = 0.0 if position.last is None else now - position.last
            position.last = now
            apart = inf if lead.last is None else abs(now - lead.last)
            if packet.stream.type == "subtitle" and apart < MAX_GAP_SECONDS:
                # Subtitles are too sparse for their own steps to show a restart or a leap.
                position.segment = len(shifts) - 1
            elif step < -MAX_STEP_BACK_SECONDS or (may_leap and step > MAX_GAP_SECONDS):
                if position is lead:
                    shown = packet.dts if packet.pts is None else packet.pts
                    shifts.append(position.end - float(shown * packet.time_base))
                # Sound that comes back where the picture already is may only have paused.
                position.segment = len(shifts) - 1 if apart < step / 2 else position.segment + 1
        # Sound that restarts just before the picture does waits to learn how far it has to move.
        if position.segment >= len(shifts) and len(held) < _MAX_HELD_PACKETS:
            held.append(packet)
            continue
        yield shifted(packet)
        if held and positions[held[0].stream.index].segment < len(shifts):
            yield from map(shifted, held)
            held.clear()
