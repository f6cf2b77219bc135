"""In a broadcast stream, a pause in the sound or the subtitles is not a leap of the clock."""

from fractions import Fraction

import av
import numpy as np
import pytest

from footage import scene
from vbgm.media.clock import continuous_packets

EMPTY_SUBTITLE = bytes.fromhex("0f100001000205040f8000010000")


def broadcast(path, picture, *, subtitles=(), sound=()):
    """Each stream has a packet on each of its seconds."""
    with av.open(path, "w") as file:
        video = file.add_stream("libx264", 1, {"preset": "ultrafast", "tune": "zerolatency"})
        video.width, video.height = 64, 36
        other = file.add_stream("mp2", 48_000) if sound else file.add_mux_stream("dvb_subtitle")
        for second in picture:
            frame = av.VideoFrame.from_ndarray(scene(0, (64, 36)), format="rgb24")
            frame.pts = second
            file.mux(video.encode(frame))
            if second in sound:
                block = av.AudioFrame.from_ndarray(np.zeros((1, 2304), np.int16), "s16", "stereo")
                block.sample_rate = 48_000
                (packet,) = other.encode(block)
            elif second in subtitles:
                packet = av.Packet(EMPTY_SUBTITLE)
            else:
                continue
            packet.stream, packet.time_base = other, Fraction(1)
            packet.pts = packet.dts = second
            file.mux(packet)
    return path


def seconds_of_the_other_stream(path):
    with av.open(path) as file:
        packets = continuous_packets(file, *file.streams)
        return [float(each.pts * each.time_base) for each in packets if each.stream.index]


@pytest.mark.parametrize("kind", ["subtitles", "sound"])
def test_what_follows_a_long_pause_is_kept_at_its_time(kind, tmp_path):
    path = broadcast(tmp_path / "v.ts", range(30), **{kind: (1, 3, 20, 22)})
    assert seconds_of_the_other_stream(path) == [1, 3, 20, 22]


@pytest.mark.parametrize("kind", ["subtitles", "sound"])
def test_where_the_picture_leaps_the_other_streams_move_with_it(kind, tmp_path):
    path = broadcast(tmp_path / "v.ts", [*range(6), *range(50, 56)], **{kind: (1, 3, 50, 52)})
    assert seconds_of_the_other_stream(path) == [1, 3, 6, 8]


def test_subtitles_follow_a_restart_that_falls_between_two_of_them(tmp_path):
    halves = [broadcast(tmp_path / f"{at}.ts", range(8), subtitles=[at]) for at in (2, 5)]
    (tmp_path / "v.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    assert seconds_of_the_other_stream(tmp_path / "v.ts") == [2, 13]
