import io
from dataclasses import replace

import av
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import panned, scene, write_video
from vbgm import pipeline
from vbgm.cue.analysis import Analysis, Cut
from vbgm.cue.checks import check_analysis
from vbgm.cue.fingerprint import PRINT_BYTES, pack
from vbgm.cue.segments import Segment, retime
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.revision.recut.moves import Move, find_moves
from vbgm.vision.watcher import Watcher

FPS = 24
# Each shot is its scene, and its first and last frame of that scene's take.
A, B, C, D = OLD = [(0, 20, 70), (1, 20, 81), (2, 20, 57), (3, 20, 92)]
# Each case is an edit, and its moves in frames.
RECUTS = {
    "same": (OLD, [(0, 220, 0)]),
    "head trimmed": ([(0, 33, 70), B, C, D], [(13, 220, -13)]),
    "tail trimmed": ([A, B, C, (3, 20, 61)], [(0, 189, 0)]),
    "ripple out": ([A, (1, 20, 78), C, D], [(0, 108, 0), (111, 220, -3)]),
    "ripple in": ([A, (1, 23, 81), C, D], [(0, 50, 0), (53, 220, -3)]),
    "rolled": ([(0, 20, 82), (1, 32, 81), C, D], [(0, 50, 0), (62, 220, 0)]),
    "inserted": ([A, (7, 0, 41), B, C, D], [(0, 50, 0), (50, 220, 41)]),
    "deleted": ([A, C, D], [(0, 50, 0), (111, 220, -61)]),
    "reordered": ([A, D, B, C], [(0, 50, 0), (148, 220, -98), (50, 148, 72)]),
    "cut down": ([(1, 30, 81), (3, 20, 68)], [(60, 111, -60), (148, 196, -97)]),
    "unrelated": ([(7, 0, 50), (8, 0, 70), (9, 0, 60)], []),
}


def frames_of(shots, size=(160, 90)):
    """Each take has a camera move of its own, which speeds up and slows down."""
    for seed, first, last in shots:
        picture = scene(seed, size)
        speeds = np.random.default_rng(seed).lognormal(-2.5, 0.9, 12)
        path = np.cumsum(np.interp(np.arange(120) / 10, range(12), speeds)) / FPS
        yield from (panned(picture, heights) for heights in path[first:last])


def watched(shots):
    watcher = Watcher()
    for index, picture in enumerate(frames_of(shots)):
        watcher.see(index / FPS, av.VideoFrame.from_ndarray(picture, format="rgb24"))
    return watcher.finish((index + 1) / FPS, FPS)


def in_frames(moves):
    return [
        tuple(round(FPS * at) for at in (move.start_seconds, move.end_seconds, move.shift_seconds))
        for move in moves
    ]


@pytest.fixture(scope="module")
def old():
    return watched(OLD)


@pytest.mark.parametrize("case", RECUTS)
def test_footage_is_found_in_a_recut_to_the_frame_even_with_no_fingerprint(old, case):
    shots, moves = RECUTS[case]
    new = watched(shots)
    assert in_frames(find_moves(old, new)) == moves
    by_motion = in_frames(find_moves(replace(old, fingerprint=b"", detail=b""), new))
    assert {shift for _, _, shift in by_motion} == {shift for _, _, shift in moves}


def test_a_picture_is_itself_after_scaling_and_encoding_or_as_a_hosts_jpegs(old, tmp_path):
    def jpeg(picture):
        PIL.Image.fromarray(picture).resize((128, 72)).save(
            file := io.BytesIO(), "JPEG", quality=50
        )
        return file.getvalue()

    large = list(frames_of(OLD, (480, 270)))
    video = write_video(tmp_path / "new.mp4", large, options={"preset": "ultrafast", "crf": "34"})
    sent = [(index / FPS, jpeg(picture)) for index, picture in enumerate(large)]
    for picture in (MediaFile.at(video), HostFrames(HostEdit(len(large) / FPS, FPS), sent)):
        assert in_frames(find_moves(old, pipeline.analyse(picture))) == [(0, 220, 0)]


def test_looks_and_the_fingerprint_follow_a_hosts_trims(old):
    played = retime(old, [Segment(6.5, 2.0), Segment(1.0, 2.5)])
    check_analysis(played)
    assert [look.seconds for look in played.looks] == [0, *played.hard_cut_seconds]
    assert [look.warmth for look in played.looks] == [old.looks[i].warmth for i in (3, 0, 1)]
    assert in_frames(find_moves(old, played)) == [(156, 204, -156), (24, 84, 24)]


def wandering(seconds, seed, shot_seconds=4):
    """The rhythm of a picture that drifts at random, and jumps at each cut."""
    rng = np.random.default_rng(seed)
    shots = max(seconds // shot_seconds, 1)
    drift = rng.normal(0, 1.5, (shots, 5 * seconds // shots, PRINT_BYTES)).cumsum(axis=1)
    steps = drift + rng.normal(0, 25, (shots, 1, PRINT_BYTES))
    cuts = tuple(Cut(float(at), 0.5) for at in range(shot_seconds, seconds, shot_seconds))
    return Analysis(seconds, 25, (0.1,) * 5 * seconds, cuts=cuts, fingerprint=pack(steps))


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(25, 100)), min_size=1, max_size=5))
def test_any_edit_gives_moves_in_order_that_put_each_stretch_where_it_went(stretches):
    source = wandering(40, 0)
    segments = [Segment(first / 25, count / 25) for first, count in stretches]
    moves = find_moves(source, retime(source, segments))
    spans = [(m.start_seconds + m.shift_seconds, m.end_seconds + m.shift_seconds) for m in moves]
    assert np.all(np.diff(np.ravel(spans)) > -1e-5)
    start = 0
    for segment in segments:
        middle, shift = start + segment.seconds / 2, start - segment.source_start_seconds
        (found,) = [m for m, (a, b) in zip(moves, spans, strict=True) if a <= middle < b]
        assert found.shift_seconds == pytest.approx(shift, abs=0.11)
        start += segment.seconds


def test_an_edit_inside_one_long_take_is_found_though_no_cut_shows():
    source = wandering(60, 1, shot_seconds=60)
    shorter = replace(retime(source, [Segment(0, 20), Segment(23, 37)]), cuts=())
    assert find_moves(source, shorter) == (Move(0, 20, 0), Move(23, 60, -3))


def test_a_plain_picture_is_itself_and_music_with_no_picture_has_no_footage():
    grey = Analysis(30, 25, (0.0,) * 150, fingerprint=bytes(150 * PRINT_BYTES))
    assert find_moves(grey, grey) == (Move(0, 30, 0),)
    assert find_moves(Analysis(30), grey) == ()
