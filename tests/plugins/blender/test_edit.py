"""The logic that needs no Blender."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vbgm.plugins.blender.clips import Clip, cut_frames
from vbgm.plugins.blender.edit import exact_frame_rate, runs_of
from vbgm.plugins.blender.looking import plan_look
from vbgm.plugins.blender.scenes import markers_in, sort_words
from vbgm.plugins.blender.stretches import Edit
from vbgm.plugins.blender.takes import cue_of, part_of, suffix_of


@pytest.mark.parametrize(
    ("fps", "base", "rate"),
    [(30, 1.001, Fraction(30000, 1001)), (24, 1, 24), (2997, 100, Fraction(2997, 100))],
)
def test_frame_rates_are_exact(fps, base, rate):
    assert exact_frame_rate(fps, float(np.float32(base))) == rate


SIZE = (160, 90)


def clip(name, span, kind="MOVIE", start=0, curves=None, **settings):
    settings |= {"blend_type": "ALPHA_OVER", "trims": (0, 0), "file": name}
    files, size = (Path(f"{name}.png"),), (0, 0) if kind == "TEXT" else SIZE
    return Clip(name, kind, span, start, 1000, settings, curves or {}, files=files, size=size)


def edit_of(*clips, span=range(100), rate=24, markers=()):
    return Edit(span, Fraction(rate), SIZE, clips, (), markers)


def sent(edit):
    return [frame["path"] for frame in plan_look(edit, Path("store")).fields["frames"]]


@pytest.mark.parametrize(("rate", "step"), [(12, 1), (30, 1), (50, 2), (60, 2), (120, 4)])
def test_at_most_thirty_frames_a_second_are_sent(rate, step):
    assert len(sent(edit_of(clip("a", range(100)), rate=rate))) == 100 // step


def cuts(*clips):
    return cut_frames(clips, range(100), SIZE)


def test_cuts_show_through_a_logo_but_not_through_a_movie():
    shots = [clip("a", range(40)), clip("b", range(40, 100))]
    assert cuts(clip("logo", range(100), "IMAGE"), *shots) == [40]
    assert cuts(clip("cutaway", range(30, 50)), *shots) == [30, 50]


def test_a_title_card_is_a_shot_and_a_subtitle_is_not():
    titles = [clip(str(at), range(at, at + 20), "TEXT") for at in (0, 20, 60)]
    assert cuts(*titles, clip("movie", range(40, 100))) == [20, 40]


def test_footage_that_moves_by_one_frame_at_sixty_a_second_is_not_read_again():
    before, after = (edit_of(clip("a", range(at, 90 + at), start=at), rate=60) for at in (2, 3))
    assert set(sent(after)) == set(sent(before))


layouts = st.lists(
    st.tuples(
        st.sampled_from(["a", "b", "title"]),
        *(st.integers(0, 12), st.integers(1, 12), st.integers(-3, 0), st.integers(1, 4)),
    ),
    max_size=3,
)


@given(layouts, layouts)
def test_two_frames_share_a_name_just_when_they_show_the_same(first, second):
    named = set()
    for layout in (first, second, first[1:]):
        clips = [
            clip(
                name,
                range(at, at + length),
                "TEXT" if name == "title" else "MOVIE",
                at + skipped,
                {"blend_alpha": lambda frame, at=at, fade=fade: min((frame - at + 1) / fade, 1.0)},
            )
            for name, at, length, skipped, fade in layout
        ]
        for frame, path in enumerate(sent(edit_of(*clips, span=range(20)))):
            shown = (
                (c.name, c.kind == "MOVIE" and frame - c.start, c.value("blend_alpha", frame))
                for c in clips
                if frame in c.span
            )
            named.add((path, tuple(shown)))
    assert len(named) == len(dict(named)) == len({shown for _, shown in named})


def test_only_a_fade_is_left_for_blender_to_render():
    fading = clip("a", range(100), curves={"blend_alpha": lambda frame: min(frame / 10, 1)})
    (movie,) = plan_look(edit_of(fading), Path("store")).movies
    assert [index for index, _ in movie["frames"]] == list(range(10, 100))


@pytest.mark.parametrize(
    "setting",
    [{"modifiers": 1}, {"crop.min_x": 4}, {"use_reverse_frames": True}, {"retiming": [0, 50]}],
)
def test_a_movie_that_is_changed_is_not_read_from_its_file(setting):
    assert not plan_look(edit_of(clip("a", range(100), **setting)), Path("store")).movies


def test_frames_are_rendered_in_runs():
    assert [list(run) for run in runs_of([1, 3, 5, 6, 20], 2)] == [[1, 3, 5], [6], [20]]


def test_a_scene_lasts_to_the_next_or_to_an_end_marker_and_is_cut_to_the_span():
    names = {0: "scene: epic", 5: "Scene:sad", 34: "scene: end", 40: "stop", 58: "scene: build"}
    edit = edit_of(span=range(10, 100), markers=(*names.items(), (120, "scene: calm")))
    assert markers_in(edit) == [
        {"seconds": 1.25, "name": "stop"},
        {"seconds": 0, "name": "scene: sad", "end_seconds": 1},
        {"seconds": 2, "name": "scene: build", "end_seconds": None},
    ]


def test_words_that_have_no_field_stay_as_they_were_typed():
    found = sort_words("Sad, key:Bb, intensity:0,2,piano", {"mood": ["sad"], "parts": ["piano"]})
    assert found == ({"mood": ["sad"], "parts": ["piano"]}, "key:Bb, intensity:0,2")


@pytest.mark.parametrize(("suffix", "part"), [(".wav", None), (".stem-bass.wav", "bass")])
def test_a_strips_file_leads_to_its_cue(suffix, part):
    audio = Path(f"films/v1.2 é-music.take3{suffix}")
    assert cue_of(audio) == Path("films/v1.2 é-music.take3.cue.json")
    assert part_of(suffix_of(audio)) == part
