"""Re-cuts, cut-downs and longer versions."""

import re
from dataclasses import replace

import pytest

import vbgm
from listening import bar_contents, moved_notes, own_share
from vbgm import Hit, InputError, Scene, pipeline
from vbgm.cue.analysis import Analysis, Speech
from vbgm.cue.brief import Brief
from vbgm.cue.checks import check_cue
from vbgm.cue.placed import Placed
from vbgm.cue.scenes import span_of
from vbgm.cue.segments import Segment, retime
from vbgm.inputs.requests import revise_request


@pytest.fixture(scope="module")
def spot():
    return vbgm.score(duration=30, genre="pop", seed=3)


@pytest.fixture(scope="module")
def directed(rhythm, small_model):
    """The example, with a hit on its third cut, a scene on the shot before, and two locked bars."""
    cuts = rhythm.hard_cut_seconds
    scenes = (Scene(cuts[1], cuts[2], gain_db=-6),)
    brief = Brief(
        genre="pop", hits=(Hit(cuts[2], name="logo"),), scenes=scenes, seed=1, model=small_model
    )
    cue = pipeline.score(rhythm, brief)
    return vbgm.revise(cue, lock=[len(cue.sheet.bars) - 3, len(cue.sheet.bars) - 2])


def recut(cue, *segments):
    rhythm = retime(cue.rhythm, [Segment(start, end - start) for start, end in segments])
    new, changes = pipeline.revise(cue, cue.brief, analysis=rhythm)
    check_cue(new)
    return new, "\n".join(changes)


@pytest.mark.parametrize(("seconds", "share"), [(15, 0.85), (6, 1), (60, 0.9)])
def test_a_version_of_another_length_is_cut_from_the_cues_own_bars(spot, seconds, share):
    new = vbgm.revise(spot, duration=seconds)
    check_cue(new)
    assert new.sheet.end_seconds == seconds
    assert own_share(new, spot) >= share
    assert bar_contents(new)[-1] == bar_contents(spot)[-1]
    assert any(part == "lead" for bar in bar_contents(new)[:-1] for part, _, _ in bar)
    assert (new.sheet.bars[0].theme, new.sheet.bars[0].theme_bar) == (0, 0)


@pytest.mark.parametrize("seconds", [3.5, 6, 15])
def test_a_cut_down_opens_with_the_theme_as_it_was_first_heard(cue, seconds):
    bars = cue.sheet.bars
    tuned = [n for n, bar in enumerate(bars) if bar.has("lead") and not bar.theme and not bar.final]
    first = min(tuned, key=lambda n: (bars[n].ticks < 16, bars[n].theme_bar > 0))
    short, lines = pipeline.revise(cue, replace(cue.brief, hits=()), analysis=Analysis(seconds))
    moved = re.match(r"Moved: bars? 1\b\S* from bars? (\d+)", lines[0])
    assert first + 1 == (int(moved[1]) if moved else 1)
    tune = {note for note in bar_contents(cue)[first] if note[0] == "lead"}
    assert tune <= bar_contents(short)[0]


def test_a_cut_down_is_not_made_of_bars_that_left_out_the_tune_for_speech(rhythm):
    talk = replace(rhythm, speech=(Speech(9, 16, -20),))
    cue = pipeline.score(talk, Brief(genre="pop", instruments=("piano", "bass", "lead"), seed=1))
    short, lines = pipeline.revise(cue, cue.brief, analysis=Analysis(15))
    assert own_share(short, cue) == 1
    assert not any("(lead)" in line for line in lines)


@pytest.mark.parametrize(("end", "seconds", "closing"), [(28, 15, 13), (20, 15, 10), (20, 40, 30)])
def test_an_end_hit_stays_near_the_end_and_a_cut_down_is_not_half_silence(end, seconds, closing):
    new = vbgm.revise(vbgm.score(duration=30, hit=f"{end}=end", seed=3), duration=seconds)
    assert [(hit.seconds, hit.problem) for hit in new.sheet.hits] == [(closing, "")]


def test_locked_bars_are_in_every_version_or_the_version_is_refused(spot):
    locked = vbgm.revise(spot, lock="9-10")
    assert locked.score == spot.score
    short = vbgm.revise(locked, duration=12)
    at = short.sheet.tempo_map.played_seconds.index(short.brief.locks[0].start_seconds)
    assert bar_contents(short)[at : at + 2] == bar_contents(spot)[8:10]
    with pytest.raises(InputError, match="no room for locked bars 9-10"):
        vbgm.revise(locked, duration=3)


def test_moving_a_hit_leaves_every_note_more_than_a_phrase_away(small_model):
    cue = vbgm.score(duration=60, genre="rock", hits=[12.3, 30.1, 50], model=small_model, seed=2)
    moved = moved_notes(cue, vbgm.revise(cue, hits=[12.3, 30.47, 50]))
    phrase = 4 * cue.sheet.tempo_map.played[0].seconds
    assert 30.1 - phrase < moved[0] < moved[-1] < 30.47 + phrase


def test_a_ripple_edit_takes_hits_scenes_and_locks_along_and_keeps_the_music(directed):
    first = directed.rhythm.hard_cut_seconds[0]
    new, _ = recut(directed, (0, first - 0.5), (first, 25))
    assert new.brief.hits[0].seconds == pytest.approx(
        directed.brief.hits[0].seconds - 0.5, abs=0.01
    )
    assert span_of(new.brief.scenes[0]) == pytest.approx(
        [seconds - 0.5 for seconds in span_of(directed.brief.scenes[0])], abs=0.01
    )
    old_lock, lock = directed.brief.locks[0], new.brief.locks[0]
    assert lock.start_seconds == pytest.approx(old_lock.start_seconds - 0.5, abs=0.01)
    assert own_share(new, directed) >= 0.75
    assert not next(fit for fit in new.sheet.hits if fit.name == "logo").problem


def test_reordered_shots_take_their_directions_and_those_that_are_gone_are_named(directed):
    a, b, c = directed.rhythm.hard_cut_seconds[:3]
    swapped, _ = recut(directed, (0, a), (b, c), (a, b), (c, 25))
    assert span_of(swapped.brief.scenes[0]) == pytest.approx((a, a + c - b), abs=0.01)
    shorter, changes = recut(directed, (0, b), (c, 25))
    assert shorter.brief.scenes == ()
    assert "Gone with its shots: the scene 'gain:-6'" in changes


def test_hits_that_come_with_the_new_picture_stay_where_they_are_given(directed):
    rhythm = retime(directed.rhythm, [Segment(1, 24)])
    new, _ = pipeline.revise(directed, directed.brief, analysis=rhythm, placed=Placed(hits=True))
    assert new.brief.hits == directed.brief.hits


def test_a_hit_typed_with_the_new_picture_does_not_hold_the_markers_scenes_back(directed):
    marked = tuple(replace(scene, from_marker=True) for scene in directed.brief.scenes)
    cue = replace(directed, brief=replace(directed.brief, scenes=marked))
    job = revise_request(cue, {"hit": [3]}, retime(cue.rhythm, [Segment(1, 24)])).job
    new, _ = pipeline.revise(cue, job.brief, analysis=job.picture, placed=job.placed)
    assert new.brief.hits == (Hit(3),)
    assert new.brief.scenes[0].start_seconds == pytest.approx(marked[0].start_seconds - 1, abs=0.01)


def test_a_thinned_scene_outlasts_a_new_hit_and_a_gain_holds_for_its_bars_alone(spot):
    thin = vbgm.revise(spot, bars="5-8", intensity=0.1)
    assert bar_contents(vbgm.revise(thin, hit=26))[4:8] == bar_contents(thin)[4:8]
    quiet = vbgm.revise(thin, bars="3-4", gain=-40)
    assert quiet.score == thin.score
    assert [quiet.sheet.scene_of(bar).gain_db for bar in range(5)] == [0, 0, -40, -40, 0]
    assert vbgm.revise(quiet, bars="5-8", intensity="auto").brief.scenes == quiet.brief.scenes[1:]


def test_a_new_take_is_written_around_a_lock_until_it_is_unlocked(spot):
    locked = vbgm.revise(spot, lock="3-4")
    take = vbgm.revise(locked, seed=9)
    same = [old == new for old, new in zip(bar_contents(spot), bar_contents(take), strict=True)]
    assert same[2:4] == [True, True]
    assert sum(same) < 5
    with pytest.raises(InputError, match="locked"):
        vbgm.revise(take, bars=3)
    assert vbgm.revise(take, unlock="all") == replace(take, brief=replace(take.brief, locks=()))


def test_the_summary_says_where_a_cut_downs_bars_come_from(spot):
    short, lines = pipeline.revise(spot, spot.brief, analysis=Analysis(15))
    assert lines[0].startswith("Moved: ")
    assert re.search(
        rf"\b{len(short.sheet.bars)} from bars? (\d+-)?{len(spot.sheet.bars)}$", lines[0]
    )
