"""What was placed in time moves with its shots, and what comes with a re-cut stays as typed."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from footage import edit, write_video
from vbgm import Hit, Scene, pipeline
from vbgm.client import Client
from vbgm.cue.brief import Brief
from vbgm.cue.files import CUE_SUFFIX, cue_to_json, read_cue
from vbgm.cue.placed import Placed
from vbgm.cue.scenes import span_of
from vbgm.cue.segments import Segment, retime
from vbgm.hosts.jobs.job import do_job
from vbgm.revision.recut.directions import followed
from vbgm.revision.recut.times import Recut
from vbgm.support.progress import no_progress


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Shots from 0, 4, 7, 10 and 16 s to 22 s, and the same without the second."""
    folder, frames = tmp_path_factory.mktemp("pictures"), list(edit(22, [4, 7, 10, 16], fps=12))
    small = [frame[::2, ::2].copy() for frame in frames]
    return (
        write_video(folder / "whole.mp4", small, fps=12),
        write_video(folder / "ripple.mp4", small[:48] + small[84:], fps=12),
    )


@pytest.fixture(scope="module")
def directed(pictures):
    scenes = ["0-10=calm", Scene(10, 16, gain_db=-6, from_marker=True)]
    return vbgm.score(pictures[0], scene=scenes, hit=12, start=8, end=20, genre="pop", seed=1)


@pytest.fixture(params=["here", "on a server"])
def revised(request, directed, pictures):
    """Revises the cue for the ripple edit, and gives the new brief."""
    server = (
        {} if request.param == "here" else {"server": request.getfixturevalue("server").address}
    )
    return lambda **options: vbgm.revise(directed, video=pictures[1], **server, **options).brief


def spans(brief):
    return [(*span_of(scene), scene.mood) for scene in brief.scenes]


def test_hits_scenes_the_start_and_the_end_move_with_their_shots(revised):
    brief = revised()
    assert (brief.hits, brief.start_seconds, brief.end_seconds) == ((Hit(9),), 5, 17)
    assert spans(brief) == [(0, 7, "calm"), (7, 13, None)]


def test_times_typed_with_the_new_picture_stay_even_if_they_are_the_old_ones(revised):
    brief = revised(scene="0-10=dark", hit=12, start=8)
    assert (brief.hits, brief.start_seconds, brief.end_seconds) == ((Hit(12),), 8, 17)
    assert spans(brief) == [(0, 7, "calm"), (7, 13, None), (0, 10, "dark")]


def test_a_typed_scene_meets_the_others_where_they_are_in_the_new_picture(directed, pictures):
    brief = vbgm.revise(directed, video=pictures[1], scene=["0-7=sad", "2=dark"]).brief
    assert spans(brief) == [(7, 13, None), (0, 7, "sad"), (2, 7, "dark")]


def test_a_list_of_hits_does_not_hold_a_markers_scene_back(revised):
    brief = revised(hits=[7.5])
    assert (brief.hits, spans(brief)[1]) == ((Hit(7.5),), (7, 13, None))


def test_a_hosts_markers_stay_and_all_else_moves(directed, pictures, server, tmp_path):
    (tmp_path / "old.cue.json").write_bytes(cue_to_json(directed))
    job = {
        "cue": str(tmp_path / "old.cue.json"),
        "folder": str(tmp_path),
        "name": "new",
        "video": str(pictures[1]),
        "segments": [{"source_start_seconds": 0, "seconds": 19}],
        "markers": [
            {"seconds": 12, "name": ""},
            {"seconds": 10, "end_seconds": 16, "name": "scene: gain:-6"},
        ],
    }
    (take,) = do_job(job, Client(server.address), no_progress)["takes"]
    brief = read_cue(Path(take["files"][CUE_SUFFIX])).brief
    assert ([hit.seconds for hit in brief.hits], brief.start_seconds) == ([12], 5)
    assert spans(brief) == [(10, 16, None), (0, 7, "calm")]


@pytest.mark.parametrize(
    ("shown", "span", "losses"),
    [
        ([(0, 7), (10, 22)], (7, 17), []),
        ([(0, 16)], (8, 16), []),
        ([(16, 22), (0, 16)], (0, 22), []),
        ([(0, 7)], (0, None), ["the end at 20 s", "the start at 8 s"]),
    ],
)
def test_the_music_stays_over_what_is_left_of_its_shots(directed, shown, span, losses):
    old, brief = directed.rhythm, Brief(start_seconds=8, end_seconds=20)
    new = retime(old, [Segment(start, end - start) for start, end in shown])
    moved, lost = followed(brief, brief, Recut(old, new), Placed())
    assert ((moved.start_seconds, moved.end_seconds), lost) == (span, losses)


@given(st.permutations([(0, 4), (4, 7), (7, 10), (10, 16), (16, 22)]), st.integers(1, 5), st.data())
def test_any_edit_leaves_a_start_before_the_end(directed, shots, count, data):
    start, end = sorted(data.draw(st.sets(st.integers(0, 24), min_size=2, max_size=2)))
    old, brief = directed.rhythm, Brief(start_seconds=start, end_seconds=end)
    new = retime(old, [Segment(first, last - first) for first, last in shots[:count]])
    moved, _ = followed(brief, brief, Recut(old, new), Placed())
    assert moved.start_seconds < min(moved.end_seconds or 99, new.duration_seconds)


@pytest.mark.parametrize("stored", ["format1", "format2"])
def test_a_stored_cue_is_unchanged_by_its_own_picture_and_follows_a_ripple_edit(rhythm, stored):
    cue = read_cue(Path(__file__).parents[2] / "stored" / stored / "journey.cue.json")
    same, _ = pipeline.revise(cue, cue.brief, analysis=rhythm)
    assert same.score == cue.score
    # The last shot is still, and releases differ in how much motion leaks into it across its cut.
    rippled = retime(rhythm, [Segment(0, 4), Segment(7, 18)])
    for picture, seconds in ((rhythm, 22), (rippled, 19)):
        ending = Hit(22, "end")
        assert Recut(cue.rhythm, picture).hit(ending) == replace(ending, seconds=seconds)
