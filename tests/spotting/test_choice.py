"""The kind of music that a subject gets, with sight and without, and the approaches of takes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from vbgm import pipeline
from vbgm.cue.analysis import Analysis, Cut, Sighting, Speech, VisualBeat
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.files import cue_to_json, read_cue
from vbgm.cue.moods import MOODS
from vbgm.exporting.report import summary
from vbgm.job import Job
from vbgm.spotting.spot import direct
from vbgm.styles.style import genres
from vbgm.styles.subjects import kinds, subjects

TENNIS, WEDDING, FUNERAL = "a tennis match", "a wedding ceremony", "a funeral"
GAME = "an 8-bit NES platform game"


def showing(*shown, seconds=20, speed=0.03, brightness=0.5, **more):
    """Each subject for as long."""
    sightings = tuple(Sighting(at * seconds, (each,), (0.9,)) for at, each in enumerate(shown))
    length = seconds * max(len(shown), 1)
    motion = (speed,) * (5 * length)
    return Analysis(length, 24, motion, brightness=brightness, sightings=sightings, **more)


def chosen(model, analysis, **options):
    return direct(analysis, Brief(**options), model, seed=0).whole


def test_every_kind_of_subject_gets_one_of_its_own_genres_and_moods(model):
    for kind in kinds().values():
        if kind.shows and kind.moods:
            whole = chosen(model, showing(kind.shows[0], seconds=5))
            assert (whole.genre in kind.genres, whole.mood in kind.moods) == (True, True), kind.name


def test_commentary_thins_the_music_of_a_match_and_does_not_calm_it(model):
    talked = showing(TENNIS, speed=0.004, speech=(Speech(0, 20, -20),))
    sheets = [
        pipeline.plan_cue(each, Brief(), model, seed=0)
        for each in (talked, replace(talked, speech=()))
    ]
    assert [sheet.mood for sheet in sheets] == ["energetic"] * 2
    assert np.less(*(np.mean([bar.density for bar in sheet.bars]) for sheet in sheets))


def test_a_long_videos_scenes_follow_its_subjects_in_one_genre(tmp_path):
    cue = pipeline.score(showing(WEDDING, TENNIS, FUNERAL, WEDDING, seconds=25), Brief(seed=0))
    scenes = cue.sheet.scenes
    assert [scene.start_seconds for scene in scenes] == [0, 25, 50, 75]
    assert [MOODS[scene.mood].dynamics > 0.6 for scene in scenes] == [False, True, False, False]
    assert scenes[2].mood == "sad"
    assert len({scene.genre for scene in scenes}) == 1
    assert f"seen: {FUNERAL}" in summary(cue)
    (tmp_path / "cue.json").write_bytes(cue_to_json(cue))
    assert read_cue(tmp_path / "cue.json").rhythm.sightings == cue.rhythm.sightings


def test_a_long_videos_scenes_follow_the_approach_and_a_new_prompt(model):
    picture = showing(WEDDING, TENNIS, FUNERAL, seconds=21)
    briefs = [Brief(genre="cinematic", approach=number) for number in (1, 2)]
    first, second = ([s.mood for s in direct(picture, b, model, seed=0).scenes] for b in briefs)
    assert first != second
    cue = pipeline.score(picture, Brief(seed=0))
    assert "sad" in [scene.mood for scene in cue.sheet.scenes]
    assert "sad" not in [scene.mood for scene in vbgm.revise(cue, prompt="not sad").sheet.scenes]


def test_takes_try_each_genre_that_the_prompt_offers(model):
    ideas = [chosen(model, showing(TENNIS), prompt="jazz or rock", approach=n) for n in (1, 2)]
    assert {each.genre for each in ideas} == {"jazz", "rock"}


@pytest.mark.parametrize(
    ("options", "chip"),
    [
        ({}, True),
        ({"mood": "tense", "prompt": "fast, no drums"}, True),
        ({"prompt": "catchy, retro, with a strong melody"}, True),
        ({"model": "band"}, False),
        ({"genre": "rock"}, False),
        ({"instruments": ("piano",)}, False),
        ({"prompt": "with guitar"}, False),
        ({"prompt": "not chiptune"}, False),
        ({"scenes": (Scene(2, genre="jazz"),)}, False),
        ({"sight": False}, False),
    ],
)
def test_8_bit_gameplay_gets_the_nes_unless_the_user_chose_for_the_band(options, chip):
    cue = pipeline.score(showing(GAME, seconds=4), Brief(seed=0, **options))
    assert cue.score.for_chip == chip
    assert not chip or (cue.brief.model, cue.sheet.genre) == ("nes", "platformers")


def test_a_nes_cue_stays_one_when_a_panel_sends_its_model_as_auto():
    cue = pipeline.score(showing(GAME, seconds=4), Brief(seed=0))
    assert vbgm.revise(cue, model="auto", gain=-3).score.for_chip


@given(st.floats(0, 1), st.floats(0, 2), st.sampled_from([0, 1.7, 2.4]), st.sampled_from([12, 90]))
def test_unseen_a_dark_picture_is_never_sad_and_a_shaky_one_never_drives(
    model, brightness, speed, steps_hz, seconds
):
    steps = np.arange(0.1, seconds, 1 / steps_hz).tolist() if steps_hz and speed > 0.2 else []
    beats = tuple(VisualBeat(at, 1.0) for at in steps)
    shot = showing(seconds=seconds, speed=speed, brightness=brightness, visual_beats=beats)
    for scene in direct(shot, Brief(), model, seed=0).scenes:
        assert scene.mood in ("calm", "warm")
        assert max(scene.tempo_range_bpm) < 140


def test_unseen_a_fast_edit_drives_in_a_key_that_follows_its_light(model):
    cuts = tuple(Cut(at, 0.6) for at in range(1, 20))
    moods = [MOODS[chosen(model, showing(brightness=b, cuts=cuts)).mood] for b in (0.1, 0.7)]
    assert [(mood.minor, mood.dynamics > 0.6) for mood in moods] == [(True, True), (False, True)]


def test_options_win_over_the_prompt_and_the_prompt_over_the_picture():
    def mood(**options):
        return pipeline.score(showing(TENNIS, seconds=4), Brief(seed=0, **options)).sheet.mood

    assert mood() == "energetic"
    assert mood(prompt="for a memorial") == "sad"
    assert mood(prompt="hopeful, for a memorial") == "warm"
    assert mood(prompt="hopeful", mood="dark") == "dark"


@given(
    st.sampled_from(sorted(subjects())),
    st.none() | st.sampled_from(genres()),
    st.none() | st.sampled_from(sorted(MOODS)),
    st.none() | st.sampled_from(["D", "Dm"]),
)
def test_three_approaches_differ_in_what_is_open_and_keep_what_is_given(
    model, subject, genre, mood, key
):
    options = {"genre": genre, "mood": mood, "key": key}
    ideas = [chosen(model, showing(subject, seconds=5), approach=n, **options) for n in (1, 2, 3)]
    assert len({(each.genre, each.mood, each.tempo_range_bpm) for each in ideas}) == 3
    assert genre or len({each.genre for each in ideas}) == 3
    for each in ideas:
        assert (each.genre, each.mood) == (genre or each.genre, mood or each.mood)
        assert key is None or each.key.symbol == key


def test_an_approach_and_its_seed_repeat_a_take_alone_and_a_revision_keeps_it(tmp_path):
    picture = showing(WEDDING, seconds=6)
    takes = list(pipeline.run(Job(Brief(seed=7), picture, takes=3), tmp_path))
    cues = [read_cue(take.files[".cue.json"]) for take in takes]
    assert len({cue.sheet.genre for cue in cues}) == 3
    assert takes[2].summary.splitlines()[0].endswith("approach 3, seed 9")
    assert pipeline.score(picture, Brief(seed=9, approach=3)).score == cues[2].score
    assert vbgm.revise(cues[2], intensity=0.6).sheet.genre == cues[2].sheet.genre
    assert vbgm.revise(cues[2], approach=2).sheet.genre == cues[1].sheet.genre
