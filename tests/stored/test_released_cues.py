"""Cues with their MIDI files, as releases 0.1.0 (``format1/music``), 0.2.0 and 0.3.0 wrote them."""

import json
from pathlib import Path

import pytest

import vbgm
from vbgm.cue.files import cue_from_json, cue_to_json, read_cue
from vbgm.music.chords import Chart

STORED = Path(__file__).parent
NAMES = [
    *(f"format1/{name}" for name in ("music", "journey", "loop")),
    *(f"format2/{name}" for name in ("journey", "material", "loop", "revised")),
]


def notes(cue):
    return {track.name: track.notes for track in cue.score.tracks}


@pytest.mark.parametrize("name", NAMES)
def test_a_released_cue_exports_the_same_midi_before_and_after_it_is_saved_again(name, tmp_path):
    cue = read_cue(STORED / f"{name}.cue.json")
    saved = cue_from_json(cue_to_json(cue), name)
    assert saved == cue
    files = vbgm.export(saved, formats="mid", output=tmp_path)
    assert files[".mid"].read_bytes() == (STORED / f"{name}.mid").read_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_a_revision_of_a_released_cue_changes_only_what_it_names(name):
    old = read_cue(STORED / f"{name}.cue.json")
    assert vbgm.revise(old, gain=-3).score == old.score
    part = old.sheet.instruments[1]
    pairs = zip(old.score.tracks, vbgm.revise(old, parts=part).score.tracks, strict=True)
    assert [track.name for track, revised in pairs if track != revised] == [part]


@pytest.mark.parametrize("name", NAMES[:2])
def test_a_part_that_joins_or_leaves_a_released_cue_leaves_the_others_alone(name):
    old = read_cue(STORED / f"{name}.cue.json")
    (absent,) = {"drums", "bass", "piano", "guitar", "strings", "lead"} - set(notes(old))
    more = notes(vbgm.revise(old, instruments=[*notes(old), absent]))
    assert more.pop(absent)
    assert more == notes(old)
    fewer = notes(vbgm.revise(old, instruments=[part for part in notes(old) if part != "piano"]))
    assert fewer == {part: kept for part, kept in notes(old).items() if part != "piano"}


def test_a_released_cue_has_what_its_user_gave_and_leaves_the_rest_open():
    brief = read_cue(STORED / "format2/journey.cue.json").brief
    assert (brief.intensity, brief.control) == (0.4, 0.7)
    given = [name for name in ("genre", "mood", "intensity", "control") if not brief.is_open(name)]
    assert given == ["genre", "intensity"]
    assert str(brief.scenes[0].key) == "D minor"
    assert brief.sound_of("piano") == "felt-piano"


def test_a_released_cues_chords_mean_what_they_meant():
    chart = read_cue(STORED / "format2/material.cue.json").brief.chords
    assert chart == Chart.parse("| D | G A7 | Bm | A/C# |")


def with_chords(text, tune_key="D major"):
    """The stored cue, as release 0.3.0 would have written it with other chords and no key."""
    fields = json.loads((STORED / "format2/material.cue.json").read_bytes())
    fields["brief"].pop("key", None)
    fields["brief"]["chords"], fields["brief"]["tune"]["key"] = text, tune_key
    return cue_from_json(json.dumps(fields).encode(), "old.cue.json")


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        ("D7M G7+ AM Bm(9)", "D7 G7#5 A Bm9"),
        ("DMadd9 a bb/f BMM7", "Dmadd9 A Bb/F Bm(maj7)"),
        ("D | G\nA | Bm", "| D | G A | Bm |"),
        ("|: D | G :| | A - Bm |", "| D | G | A Bm |"),
        ("|: D G :|", "| D G |"),
    ],
)
def test_a_released_cues_chords_are_not_read_anew_by_a_wider_grammar(stored, meant):
    cue = with_chords(stored)
    assert cue.brief.chords.bars == Chart.parse(meant).bars
    assert cue_from_json(cue_to_json(cue), "saved") == cue


def test_a_released_cue_stays_in_the_key_that_was_found_for_its_blues():
    cue = with_chords("A7 A7 A7 A7 D7 D7 A7 A7 E7 D7 A7 A7")
    assert str(cue.sheet.key) == str(cue.brief.chords.key) == "D major"


def test_a_released_cue_keeps_the_key_that_its_chords_gave_its_tune():
    old = with_chords("| D | G A7 | Bm | A/C# |", tune_key="E minor")
    assert vbgm.revise(old, gain=-3).score == old.score
