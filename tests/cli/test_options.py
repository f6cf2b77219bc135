"""The table of options, in each interface that is made from it."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

import vbgm
from vbgm.cli.main import main
from vbgm.cli.options import describe
from vbgm.client import Client
from vbgm.cue.brief import Brief
from vbgm.cue.files import read_cue
from vbgm.cue.options import OPTIONS
from vbgm.inputs.briefs import read_changes
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.option_values import read_values

MANUAL = Path(__file__).parents[2] / "docs" / "usage.md"


def test_every_field_of_the_brief_has_an_option():
    by_others = {"tempo_range_bpm", "locks", "bar_count", "open_fields"}
    assert {field.name for field in fields(Brief)} - by_others == {o.field for o in OPTIONS} - {""}


def test_the_manuals_table_is_the_table_of_options():
    rows = re.findall(
        r"^\| `(--[^`]+)` \| ([^|]*) \| (.*) \|$",
        MANUAL.read_text().split("## Options")[1].split("\n## ")[0],
        re.M,
    )
    assert sorted(rows) == sorted(
        (f"{option.flag} {option.metavar}".strip(), ", ".join(option.commands), describe(option))
        for option in OPTIONS
    )


def test_the_server_describes_the_briefs_options_and_the_styles(server):
    described = Client(server.address).describe()
    assert [each.name for each in described.options] == [o.name for o in OPTIONS if o.field]
    assert "cinematic" in described.models[0].genres


def test_python_and_the_command_line_give_the_same_cue(clip, tmp_path):
    typed = "--tempo 100-110 --scene 2-4=sad --sound lead=harp --gain -3 --no-duck --seed 3"
    typed += " --start-timecode 00:59:59:00 --hit 01:00:00:00=stop --under-speech 10 --formats mid"
    assert main(["score", str(clip), "-o", str(tmp_path), *typed.split()]) == 0
    cue = vbgm.score(
        clip,
        tempo=(100, 110),
        scenes=[vbgm.Scene(2, 4, mood="sad")],
        sounds={"lead": "harp"},
        gain=-3,
        duck=False,
        seed=3,
        start_timecode="00:59:59:00",
        hits=[vbgm.Hit(1, "stop")],
        under_speech=10,
    )
    assert cue == read_cue(tmp_path / "clip.cue.json")
    with pytest.raises(vbgm.InputError, match="no option 'bars'"):
        vbgm.score(clip, bars="1-2")


def test_an_option_goes_back_to_automatic(small_model):
    cue = vbgm.score(duration=8, tempo=60, mood="sad", scene="2=piano", model=small_model, seed=0)
    freed = vbgm.revise(cue, tempo="auto", mood="AUTO", scene="none")
    assert (freed.brief.tempo_bpm, freed.brief.mood, freed.brief.scenes) == (None, None, ())
    assert freed.sheet.tempo_map.base_bpm > 66


def test_markers_replace_the_scenes_of_earlier_markers_and_no_others(small_model, tmp_path, capsys):
    (tmp_path / "old.txt").write_text("4 scene: sad\n9 stop\n")
    (tmp_path / "new.txt").write_text("6 scene: sad\n")
    cue = vbgm.score(duration=16, hits=tmp_path / "old.txt", model=small_model, seed=0)
    vbgm.revise(cue, bars=1, gain=-9, output=tmp_path, formats=())
    arguments = [tmp_path / "music.cue.json", "--hits", tmp_path / "new.txt", "--formats", "mid"]
    assert main(["revise", *map(str, arguments)]) == 0
    brief = read_cue(tmp_path / "music.take2.cue.json").brief
    assert [(scene.start_seconds, scene.gain_db) for scene in brief.scenes] == [(6, None), (0, -9)]
    assert re.search(r"Read 1 scene.*Changed bars? \d", capsys.readouterr().out, re.S)


def test_dropping_the_old_scenes_keeps_those_of_markers_given_with_it(tmp_path):
    (tmp_path / "hits.txt").write_text("4 scene: sad\n")
    values = read_values({"scene": "none", "hits": tmp_path / "hits.txt"}, "revise")
    changes = read_changes(values, Brief(scenes=(vbgm.Scene(1, 2, mood="dark"),)), Clock())
    assert [scene.mood for scene in changes.fields["scenes"]] == ["sad"]


@pytest.mark.parametrize(
    "option",
    [{"hit": [(1, "end")]}, {"hits": [(1, "end")]}, {"scene": [(0, 2, "sad")]}, {"sound": 3}],
)
def test_an_item_of_the_wrong_type_is_bad_input(option):
    with pytest.raises(vbgm.InputError, match=" takes "):
        vbgm.score(duration=4, **option)
