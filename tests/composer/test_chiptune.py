"""The nes model, through everything that the band goes through."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from listening import onset_seconds
from vbgm import pipeline
from vbgm.cli.main import main
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Hit
from vbgm.models import sampling
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.models.tokens.vocabulary import NES
from vbgm.support.errors import InputError

VOICES = {part.name: part for part in NES}


@pytest.fixture(scope="module")
def chiptune(rhythm):
    return pipeline.score(rhythm, Brief(model="NES", hits=(Hit(6.7),), seed=1))


@settings(max_examples=10)
@given(st.sets(st.sampled_from(list(VOICES)), min_size=1), st.booleans(), st.integers(0, 99))
def test_the_voices_asked_for_play_one_note_at_a_time_in_their_range(voices, loop, seed):
    brief = Brief(model="nes", instruments=tuple(voices), loop=loop, seed=seed)
    tracks = pipeline.score(Analysis(7.0), brief).score.tracks
    assert {track.name for track in tracks if track.notes} == voices
    for track in tracks:
        part = VOICES[track.name]
        assert all(part.lowest <= note.pitch <= part.highest for note in track.notes)
        assert all(a.end_pulses <= b.onset_pulses for a, b in pairwise(track.notes))


def test_a_hit_is_struck_and_the_triangle_ends_on_the_tonic(chiptune):
    assert np.abs(onset_seconds(chiptune) - 6.7).min() < 0.002
    (triangle,) = (track for track in chiptune.score.tracks if track.name == "tr")
    assert triangle.notes[-1].pitch % 12 == chiptune.sheet.key.tonic


def test_a_revision_changes_only_the_voice_and_bars_named(chiptune):
    revised, _ = pipeline.revise(
        chiptune, Brief(model="nes", hits=(Hit(6.7),), seed=2), bars=[4, 5], parts=["P2"]
    )
    tempo_map = chiptune.sheet.tempo_map
    changed = {
        (old.name, bar + 1)
        for old, new in zip(chiptune.score.tracks, revised.score.tracks, strict=True)
        for bar, notes in enumerate(notes_by_bar(old, tempo_map))
        if notes != notes_by_bar(new, tempo_map)[bar]
    }
    assert changed
    assert changed <= {("p2", 4), ("p2", 5)}


def test_a_cue_cannot_be_revised_by_the_other_model(chiptune):
    with pytest.raises(InputError, match="revise it with NES"):
        pipeline.revise(chiptune, Brief(model="band"))


def test_the_server_writes_the_same_chiptune(clip, server, tmp_path):
    command = ["score", str(clip), "--model", "nes", "--genre", "RPG", "--loop", "--seed", "3"]
    command += ["--formats", "mid,wav,png,musicxml", "--takes", "2"]
    assert main([*command, "-o", str(tmp_path / "here")]) == 0
    assert main([*command, "-o", str(tmp_path / "there"), "--server", server.address]) == 0
    names = ("clip.mid", "clip.wav", "clip.take2.mid")
    here, there = (
        [hash((tmp_path / at / n).read_bytes()) for n in names] for at in ("here", "there")
    )
    assert here == there
    assert here[0] != here[2]


def test_guidance_leans_toward_the_genre_and_leaves_music_of_no_genre_alone(monkeypatch):
    def scores():
        briefs = (Brief(model="nes", genre=genre, seed=0) for genre in (None, "rpg"))
        return [pipeline.score(Analysis(8.0), brief).score for brief in briefs]

    plain, guided = scores()
    monkeypatch.setattr(sampling, "CHIP_SAMPLING", replace(sampling.CHIP_SAMPLING, guidance=0))
    assert [a == b for a, b in zip(scores(), (plain, guided), strict=True)] == [True, False]
