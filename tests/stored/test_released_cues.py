"""Cues with their MIDI files: ``music`` from release 0.1.0, and the others from 0.2.0."""

from pathlib import Path

import pytest

import vbgm
from vbgm.cue.files import cue_from_json, cue_to_json, read_cue

STORED = Path(__file__).parent / "format1"
NAMES = ["music", "journey", "loop"]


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
