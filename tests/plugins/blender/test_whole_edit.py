"""The built zip in real Blender, scoring `full_edit` against a real server."""

import wave
from fractions import Fraction

import numpy as np
import PIL.Image
import pytest

from footage import scene
from processes import wait_until
from vbgm.cue.files import read_cue

RATE = Fraction(30000, 1001)
PROJECT = "my film é 100% $HOME 'a' \"b\""


def seconds(frame):
    return float((frame - 11) / RATE)


@pytest.fixture(scope="module")
def run(blender, server):
    result = blender("whole_edit", server.address)
    assert result["error"] is None
    return result


@pytest.fixture(scope="module")
def scored(run):
    return read_cue(run["home"] / PROJECT / f"{PROJECT}-music.cue.json")


def sent_frame(run, frame):
    return np.asarray(PIL.Image.open(run["sent"]["frames"][frame - 11]["path"]), float)


@pytest.mark.parametrize(("frame", "shot"), [(11, 1), (25, 1), (45, 7), (75, 5), (85, 1)])
def test_the_server_sees_trims_images_and_meta_strips_but_nothing_muted(run, frame, shot):
    assert np.abs(sent_frame(run, frame) - scene(shot, (160, 90))).mean() < 8


def test_the_server_sees_effects_and_titles(run):
    halfway = (sent_frame(run, 100) + sent_frame(run, 125)) / 2
    assert np.abs(sent_frame(run, 111) - halfway).mean() < 8
    assert sent_frame(run, 125).mean(axis=(0, 1)) == pytest.approx([255, 0, 0], abs=4)
    assert (sent_frame(run, 133).min(axis=2) > 200).sum() > 100


def test_blender_renders_only_what_no_movie_holds_and_a_still_picture_once(run):
    rendered = [*range(41, 81), *range(101, 121), 121, 130]
    assert run["sent"]["rendered"] == rendered


def test_boundaries_that_are_seen_are_exact_cuts(run, scored):
    timeline = run["sent"]["timeline"]
    cuts = [seconds(frame) for frame in (41, 61, 81)]
    assert timeline["cut_seconds"] == cuts
    assert {cut.seconds for cut in scored.rhythm.cuts} >= set(cuts)


def test_markers_in_range_are_hit_points(scored):
    assert [(hit.seconds, hit.kind, hit.name) for hit in scored.brief.hits] == [
        (seconds(56), "accent", "Café \"50%\" $HOME 'x'"),
        (seconds(101), "section", "red"),
    ]


def test_the_server_hears_the_dialogue_and_none_of_our_music(run):
    with wave.open(run["sent"]["sound"]) as file:
        sound = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        rate = file.getframerate()
    loud = np.flatnonzero(np.abs(sound) > 100) / rate
    assert len(sound) / rate == pytest.approx(seconds(141), abs=0.1)
    assert (loud[0], loud[-1]) == pytest.approx((seconds(41), seconds(41) + 1), abs=0.02)


def test_the_options_reach_the_cue(scored):
    brief = scored.brief
    assert (brief.genre, brief.mood, brief.instruments) == ("jazz", "dark", ("bass", "piano"))
    assert (brief.intensity, brief.control, brief.seed) == (0.3, 0.9, 77)


def test_the_music_lands_frame_exact_on_a_free_channel(run, scored):
    music = run["after"]["strips"]["Music"]
    assert (music["span"], music["channel"]) == ([11, 141], 9)
    assert music["file"] == f"//{PROJECT}-music.wav"
    assert (scored.rhythm.duration_seconds, scored.rhythm.frame_rate) == (seconds(141), float(RATE))


def test_strips_and_render_settings_stay_as_they_were(run):
    others = {name: strip for name, strip in run["after"]["strips"].items() if name != "Music"}
    assert others == run["before"]["strips"]
    assert run["after"]["settings"] == run["before"]["settings"]


def test_it_is_one_undo_step(run):
    assert run["undone"] == run["before"]
    assert run["redone"] == run["after"]


def test_cancelling_changes_nothing_and_leaves_only_the_finished_take(run):
    assert run["after cancel"] == run["before cancel"]
    expected = {PROJECT + end for end in (".blend", "-music.wav", "-music.mid", "-music.cue.json")}
    wait_until(lambda: {path.name for path in (run["home"] / PROJECT).iterdir()} == expected)
    assert not list((run["home"] / "tmp").glob("vbgm-*/*.blend"))
