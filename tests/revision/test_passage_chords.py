from itertools import pairwise

import pytest

import vbgm
from listening import bar_contents, part_bars
from vbgm.cli.main import main
from vbgm.cue.checks import check_cue

CHORDS = "F | Em7 | Dm A7 | Bb"
TONES = [{5, 9, 0}, {4, 7, 11, 2}, {2, 5, 9}, {10, 2, 5}]


@pytest.fixture(scope="module", params=["pop", "solo-piano"])
def before(request):
    return vbgm.score(duration=40, genre=request.param, key="C", seed=4)


@pytest.fixture(scope="module")
def after(before):
    return vbgm.revise(before, bars="5-8", chords=CHORDS)


def test_the_passage_has_the_chords_and_no_other_bar_changes(before, after):
    check_cue(after)
    assert [bar[0][1] % 12 for bar in part_bars(after, "bass")[4:8]] == [5, 4, 2, 10]
    for bar, tones in zip(part_bars(after, "piano")[4:8], TONES, strict=True):
        assert {pitch % 12 for tick, pitch in bar if tick < 2} <= tones
    old, new = bar_contents(before), bar_contents(after)
    assert (new[:4], new[8:]) == (old[:4], old[8:])


@pytest.mark.parametrize("part", ["drums", "bass", "piano", "lead"])
def test_its_figures_keep_their_rhythm(before, after, part):
    old, new = (
        [{tick for tick, _ in bar} for bar in part_bars(c, part)[4:8]] for c in (before, after)
    )
    # A new chord has to be struck, and one that came early belonged to the old chords.
    assert all(a ^ b <= {0, 8, 14} for a, b in zip(old, new, strict=True))


def test_the_chords_stay_through_a_new_take_of_those_bars(after):
    again = vbgm.revise(after, bars="5-8", seed=9)
    assert [bar.harmony for bar in again.sheet.bars] == [bar.harmony for bar in after.sheet.bars]
    assert bar_contents(again) != bar_contents(after)


def test_a_locked_tune_stays_as_it_is_over_new_chords(cue):
    revised = vbgm.revise(vbgm.revise(cue, lock="5-8", parts="lead"), bars="5-8", chords=CHORDS)
    assert part_bars(revised, "lead") == part_bars(cue, "lead")
    assert part_bars(revised, "bass") != part_bars(cue, "bass")


def test_locked_bars_refuse_them(before):
    with pytest.raises(vbgm.InputError, match="locked"):
        vbgm.revise(vbgm.revise(before, lock="5-8"), bars="5-8", chords=CHORDS)


def test_a_jazz_bass_still_walks_to_each_new_chord():
    cue = vbgm.score(duration=24, genre="jazz", mood="happy", key="C", seed=3)
    revised = vbgm.revise(cue, bars="5-8", chords="Fmaj7 G7 Em7 Am7", seed=1)
    line = [pitch for bar in part_bars(revised, "bass")[4:8] for _, pitch in bar]
    assert sum(0 < abs(a - b) < 3 for a, b in pairwise(line)) > len(line) / 2


def test_the_summary_names_new_chords_and_spare_ones_are_refused(tmp_path, capsys):
    vbgm.score(duration=16, genre="pop", key="C", seed=3, formats="mid", output=tmp_path)
    revise = ["revise", str(tmp_path / "music.cue.json"), "--formats", "mid", "--bars", "3-4"]
    assert main([*revise, "--chords", "Bb E7"]) == 0
    assert "bars 3-4: the same figures, on new chords" in capsys.readouterr().out
    assert main([*revise, "--chords", "F G Em Am"])
    assert "the chords last 4 bars" in capsys.readouterr().err


def test_the_summary_says_when_a_part_that_is_to_be_redone_rests(tmp_path, capsys):
    band = {"instruments": "piano,bass,lead", "scene": "0-8=piano"}
    vbgm.score(duration=16, genre="pop", seed=3, formats="mid", output=tmp_path, **band)
    main(["revise", str(tmp_path / "music.cue.json"), "--formats=mid", "--bars=1", "--parts=lead"])
    assert "The lead part rests there" in capsys.readouterr().out
