"""The summary is true of the music, and names what a revision dropped."""

import pytest

import vbgm
from listening import onset_seconds
from vbgm.cli.main import main
from vbgm.exporting.report import headline


@pytest.mark.parametrize(
    ("scenes", "start"),
    [
        (["0-3=energetic", "3=happy"], "energetic and happy lofi in D major, "),
        (["0-6=silent", "6=happy, rock"], "happy rock in D major, "),
        (["6=happy, rock"], "sad and happy lofi and rock in B minor and D major, "),
        (["3=calm, key:C", "6=dark, key:Em", "9=epic, key:Fm"], "changing lofi in many keys, "),
        (["20=happy"], "sad lofi in B minor, "),
    ],
)
def test_the_first_line_names_the_moods_and_keys_that_are_played(small_model, scenes, start):
    options = {"genre": "lofi", "mood": "sad", "key": "Bm", "model": small_model, "seed": 1}
    assert headline(vbgm.score(duration=12, scene=scenes, **options)).startswith(start)


@pytest.mark.parametrize(
    ("given", "change", "line"),
    [
        (
            {"hit": ["3", "6=stop", "9"]},
            "--hit 9 --hit 4",
            "Dropped: the accent hit at 0:03.000; the stop hit at 0:06.000",
        ),
        ({"end": 10}, "--duration 20", "Silent from 0:10.000 to 0:20.000, after --end"),
        ({"start": 5}, "--duration 9", "Silent from 0:00.000 to 0:05.000, before --start"),
        ({}, "--hit 4=end", "Silent from 0:07.000 to 0:12.000, after the end hit"),
        ({"scene": "8-12=sad"}, "--hit 4=end", "The scene at 0:08.000 is outside the music"),
        ({"scene": "4-8=sad"}, "--scene none", "Dropped: the scene 'sad' at 0:04.000"),
        ({"scene": "4-8=sad"}, "--scene 4-8=piano", "Dropped: the scene 'sad' at 0:04.000"),
        ({"tempo": 120}, "--scene 4-10=silent", "Now silent: bars 3-5"),
        ({"chords": "C F"}, "--chords none", "Dropped: your chords"),
        ({"instruments": "piano,bass"}, "--instruments piano", "No longer playing: bass"),
        (
            {"scene": "4-10=silent", "tempo": 120},
            "--lock 4",
            "Not locked, as nothing plays there: bar 4",
        ),
    ],
)
def test_what_a_revision_drops_or_silences_is_named(
    small_model, tmp_path, capsys, given, change, line
):
    vbgm.score(duration=12, seed=1, model=small_model, output=tmp_path, formats="mid", **given)
    (path,) = tmp_path.glob("*.cue.json")
    assert main(["revise", str(path), "--formats", "mid", *change.split()]) == 0
    assert line in capsys.readouterr().out.splitlines()


def test_a_revision_that_drops_nothing_says_of_nothing_that_it_is_dropped(
    small_model, tmp_path, capsys
):
    given = {"hit": [3, 9], "scene": "4-8=key:Eb", "key": "C", "chords": "C F"}
    vbgm.score(duration=12, seed=1, model=small_model, output=tmp_path, formats="mid", **given)
    (path,) = tmp_path.glob("*.cue.json")
    assert main(["revise", str(path), "--formats", "mid", "--key", "D"]) == 0
    assert "Dropped" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "resumes"),
    [
        ({"scene": ["0-4=energetic", "4-30=calm"], "hit": "3=stop"}, 4),
        ({"scene": "0-3.5=energetic", "hit": ["3=stop", "8"]}, 3.5),
        ({"scene": "4=sad", "hit": ["4=stop", "6"]}, 6),
        ({"scene": "4=gain:-6", "hit": ["3=stop", "6"]}, 6),
    ],
)
def test_a_stop_ends_where_the_next_scene_starts(small_model, options, resumes):
    cue = vbgm.score(duration=40, genre="pop", seed=1, model=small_model, **options)
    (rest,) = cue.sheet.rests
    after = [at for at in onset_seconds(cue) if at > rest.start_seconds + 0.01]
    assert (rest.end_seconds, after[0]) == pytest.approx((resumes, resumes), abs=0.03)


def test_an_end_hit_just_ahead_of_a_scene_ends_the_music(small_model):
    cue = vbgm.score(duration=20, scene="8=sad", hit="7.99=end", seed=1, model=small_model)
    assert cue.sheet.closing_seconds == pytest.approx(7.99, abs=0.011)
