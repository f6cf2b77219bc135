"""Feelings and styles, as editors word them."""

import tomllib
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from vbgm import InputError, pipeline
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.feelings import read_mood
from vbgm.cue.moods import MOODS
from vbgm.cue.names import with_known_names
from vbgm.cue.scenes import parse_scene
from vbgm.styles.style import genres

TABLES = tomllib.loads((files("vbgm.styles") / "words.toml").read_text("utf-8"))
FEELINGS = [word for words in TABLES["feelings"].values() for word in words]

PACES = {word for words in TABLES["paces"].values() for word in words}


def scene_of(words, model="band"):
    brief, _ = pipeline.resolve_brief(Brief(model=model, scenes=(parse_scene(words, 0),)))
    return brief.scenes[0]


def test_every_word_is_listed_once_and_is_read_as_its_mood_or_genre():
    assert ({*TABLES["feelings"]}, {*TABLES["styles"]}) == ({*MOODS}, {*genres()})
    read = Counter(TABLES["fillers"])
    for table, field in (("feelings", "mood"), ("levels", "mood"), ("styles", "genre")):
        for name, words in TABLES[table].items():
            read.update(words)
            scenes = tuple(parse_scene(word.title(), 0) for word in words if word not in PACES)
            named = with_known_names(Brief(scenes=scenes), ("piano",), ()).scenes
            assert {*named} == {Scene(0, **{field: name})}
    assert len(read) == read.total()


@pytest.mark.parametrize(
    ("words", "mood"),
    [
        ("hopeful", "warm"),
        ("hopeful, uplifting", "warm"),
        ("Uplifting & hopeful!", "happy"),
        ("very feel-good and fun", "happy"),
        ("sad/reflective", "sad"),
        ("peaceful, joyful", "warm"),
        ("dark, driving", "tense"),
        ("quiet, tense", "dark"),
        ("epic, dark", "epic"),
        ("epic, inspiring", "happy"),
        ("nostalgic, melancholy", "sad"),
        ("action", "energetic"),
    ],
)
def test_several_feelings_come_to_one_mood(words, mood):
    assert scene_of(words) == Scene(0, mood=mood)


@given(st.lists(st.sampled_from(FEELINGS), min_size=1, max_size=4))
def test_feelings_give_a_mood_unless_two_of_them_are_opposites(words):
    moods = {read_mood(word) for word in words}
    if any({*pair} <= moods for pair in TABLES["opposites"]):
        with pytest.raises(InputError, match="are opposites"):
            read_mood(", ".join(words))
    else:
        assert read_mood(", ".join(words)) in (moods if len(moods) == 1 else MOODS)


@pytest.mark.parametrize(
    ("words", "scene"),
    [
        ("tense orchestral film music", Scene(0, None, "tense", "cinematic")),
        ("commercial, acoustic, gain:-6", Scene(0, genre="acoustic", gain_db=-6)),
        ("lo-fi hip hop with piano", Scene(0, genre="lofi", instruments=("piano",))),
        ("action, rock, building", Scene(0, None, "energetic", "rock", build=True)),
        ("no music", Scene(0, silent=True)),
    ],
)
def test_styles_and_feelings_go_together(words, scene):
    assert scene_of(words) == scene


def test_a_models_own_genre_is_not_read_as_another_word():
    assert scene_of("action, hopeful", "nes") == Scene(0, None, "warm", "action")
    assert with_known_names(Brief(genre="folk"), ("piano",), ("folk",)).genre == "folk"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("joyful, heartbroken", "both joyful and heartbroken, which are opposites"),
        ("slow, fast", "both slow and fast"),
        ("jazzy, techno", "both jazzy and techno"),
        ("hopefull", r"unknown word 'hopefull' \(did you mean hopeful\?\)"),
        ("not zorbly", "'zorbly' means nothing here"),
        ("rock, zorbly", "unknown word 'zorbly'"),
        ("very", "has no words"),
    ],
)
def test_words_that_cannot_be_played_say_why(words, cause):
    with pytest.raises(InputError, match=cause):
        scene_of(words)


def test_the_options_and_a_marker_take_the_same_words(tmp_path):
    (tmp_path / "hits.txt").write_text("4 scene: hopeful, uplifting\n")
    cue = vbgm.score(
        duration=8,
        mood="melancholy",
        genre="orchestral",
        instruments="piano",
        scene="0-2=ominous",
        hits=tmp_path / "hits.txt",
    )
    assert [scene.mood for scene in cue.sheet.scenes] == ["dark", "sad", "warm"]
    assert (cue.brief.mood, cue.brief.genre) == ("sad", "cinematic")
    with pytest.raises(InputError, match="unknown mood 'zorbly'; choose from calm"):
        vbgm.score(duration=8, mood="zorbly")
