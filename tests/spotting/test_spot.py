from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbgm.cue.analysis import Analysis, Cut, VisualBeat
from vbgm.cue.brief import Brief, Hit
from vbgm.cue.moods import MOODS
from vbgm.pipeline import plan_cue


def footage(seconds, cuts=(), speed=0.05, brightness=0.5, **more):
    motion = tuple(np.broadcast_to(speed, round(5 * seconds)).tolist())
    return Analysis(
        seconds, 24, motion, cuts=tuple(Cut(c, 0.6) for c in cuts), brightness=brightness, **more
    )


def random_cuts(seed, seconds):
    times = np.cumsum(np.random.default_rng(seed).uniform(1, 6, int(seconds)))
    return times[times < seconds - 3].tolist()


def played(sheet):
    return sheet.tempo_map.bars[sheet.tempo_map.lead_in_bars :]


def tempos_of(sheet):
    return np.array([bar.bpm for bar in played(sheet)])


def largest_step(tempos):
    return np.exp(np.abs(np.diff(np.log(tempos))).max()) - 1


@given(st.integers(0, 999), st.floats(16, 200))
def test_a_band_meets_cuts_with_a_steady_pulse_and_few_short_bars(model, seed, seconds):
    cuts = random_cuts(seed, seconds)
    sheet = plan_cue(footage(seconds, cuts), Brief(genre="pop"), model, seed=seed)
    tempos = tempos_of(sheet)
    assert np.abs(tempos / sheet.tempo_map.base_bpm - 1).max() <= 0.04
    assert largest_step(tempos) <= 0.03
    assert np.diff(np.flatnonzero(np.diff(tempos))).min(initial=2) >= 2
    assert sum(bar.ticks < 16 for bar in played(sheet)) <= len(sheet.bars) / 8
    assert sum(not hit.problem for hit in sheet.hits) >= 0.75 * len(cuts)


@given(st.integers(0, 999), st.floats(30, 200), st.sampled_from(["4/4", "3/4", "6/8"]))
def test_music_with_no_drums_breathes_to_meet_cuts_in_whole_bars(model, seed, seconds, metre):
    cuts = random_cuts(seed, seconds)
    brief = Brief(genre="solo-piano", metre=metre, ending="ring")
    sheet = plan_cue(footage(seconds, cuts), brief, model, seed=seed)
    assert largest_step(tempos_of(sheet)) <= 0.08
    assert len({bar.ticks for bar in played(sheet)}) == 1
    assert sum(not hit.problem for hit in sheet.hits) >= 0.85 * len(cuts)


def test_uneven_shots_of_about_a_bar_each_start_on_a_downbeat_of_the_piano(model):
    cuts = np.cumsum([2.9, 3.05, 3.2, 3.05, 2.9, 2.8, 2.95, 3.1])
    brief = Brief(genre="solo-piano", mood="calm", ending="ring")
    sheet = plan_cue(footage(30, cuts), brief, model, seed=0)
    assert {(hit.beat, hit.problem) for hit in sheet.hits} == {(1, "")}


@pytest.mark.parametrize("seconds", [40, 300])
def test_with_nothing_to_meet_the_tempo_never_moves(model, seconds):
    sheet = plan_cue(Analysis(seconds), Brief(genre="solo-piano", ending="ring"), model, seed=0)
    assert len({*tempos_of(sheet)}) == 1


def test_rubato_keeps_to_a_given_tempo_or_range_and_stays_out_of_loops(model):
    def tempos(**options):
        brief = Brief(genre="solo-piano", ending="ring", **options)
        return tempos_of(plan_cue(footage(50, random_cuts(3, 50)), brief, model, seed=0))

    assert largest_step(tempos()) > 0.04
    assert tempos(tempo_bpm=88) == pytest.approx(88)
    assert all(86 <= bpm <= 92 for bpm in tempos(tempo_range_bpm=(86, 92)))
    assert largest_step(tempos(loop=True)) <= 0.03


def test_a_loop_that_cannot_keep_to_a_range_of_tempo_leaves_it_no_further_for_cuts(model):
    brief = Brief(genre="pop", loop=True, tempo_range_bpm=(147, 148))
    sheet = plan_cue(footage(38.7, random_cuts(2, 38.7)), brief, model, seed=0)
    assert tempos_of(sheet) == pytest.approx(24 * 240 / 38.7, abs=0.01)


def test_evenly_cut_footage_gets_one_steady_tempo(model):
    sheet = plan_cue(footage(30, np.arange(1, 13) * 2.2), Brief(genre="pop"), model, seed=0)
    assert {round(bar.bpm) for bar in played(sheet)} in ({108}, {109}, {110})
    assert {hit.beat for hit in sheet.hits} == {1}


def test_a_dance_sets_tempo_and_phase(model):
    beats = tuple(VisualBeat(0.23 + 0.47 * step, 0.05) for step in range(40))
    tempo_map = plan_cue(footage(20, visual_beats=beats), Brief(), model, seed=0).tempo_map
    assert tempo_map.base_bpm == pytest.approx(60 / 0.47, rel=0.01)
    positions = (
        np.array([tempo_map.pulses_at(b.seconds) - tempo_map.played_pulses[0] for b in beats[:36]])
        / 960
    )
    assert np.abs(positions - positions.round()).mean() < 0.06


def test_a_new_section_starts_on_the_cut_where_the_action_does(model):
    speed = np.where(np.arange(200) < 5 * 17.3, 0.003, 0.4)
    sheet = plan_cue(footage(40, [17.3], speed), Brief(), model, seed=0)
    (hit,) = sheet.hits
    before, after = sheet.bars[hit.bar - 3], sheet.bars[hit.bar - 1]
    assert (hit.beat, after.starts_section) == (1, True)
    assert after.density >= before.density + 6


def test_ten_minutes_bring_new_themes_and_keep_returning_to_the_first(model):
    bars = plan_cue(footage(600, random_cuts(0, 600)), Brief(), model, seed=0).bars
    themes = [bar.theme for bar in bars if bar.starts_section]
    returns = [index for index, theme in enumerate(themes) if theme == 0]
    assert len(set(themes)) > 6
    assert max(np.diff(returns)) <= 4
    assert themes[-1] == 0
    assert any(bar.reprise in range(24) for bar in bars[-40:])


@given(st.floats(3, 60), st.sampled_from(sorted(MOODS)))
def test_every_cue_from_three_seconds_up_ends_in_a_cadence_with_time_to_ring(model, seconds, mood):
    sheet = plan_cue(footage(seconds), Brief(mood=mood), model, seed=0)
    tonic = 21 if MOODS[mood].minor else 0
    assert sheet.bars[-1].chords == (tonic, tonic)
    assert (sheet.bars[-2].chords[1] - tonic) % 12 in (5, 7, 10)
    assert 0.69 <= seconds - sheet.closing_seconds <= 4.5
    slowest, fastest = MOODS[mood].tempo_range_bpm
    assert slowest - 0.01 <= sheet.tempo_map.base_bpm <= fastest + 0.01


@given(st.floats(2, 90), st.integers(0, 99))
def test_a_loop_is_whole_bars_exactly_as_long_as_the_picture(model, seconds, seed):
    sheet = plan_cue(footage(seconds, random_cuts(seed, seconds)), Brief(loop=True), model, seed=0)
    assert {bar.ticks for bar in sheet.tempo_map.bars} == {16}
    assert sheet.tempo_map.bar_seconds[-1] == pytest.approx(seconds, abs=2e-4)
    assert not sheet.bars[-1].final


def test_tempo_holds_whatever_the_cuts_and_hits(model):
    brief = Brief(tempo_bpm=97, hits=(Hit(4.01), Hit(9.3, "section")))
    sheet = plan_cue(footage(30, random_cuts(1, 30)), brief, model, seed=0)
    assert {round(bar.bpm, 2) for bar in sheet.tempo_map.bars} == {97}


def test_section_hits_start_a_new_theme_on_a_downbeat(model):
    sheet = plan_cue(
        footage(40), Brief(hits=(Hit(11.11, "section"), Hit(26.4, "section"))), model, seed=0
    )
    for hit in sheet.hits:
        assert (hit.beat, sheet.bars[hit.bar - 1].starts_section) == (1, True)
        assert sheet.tempo_map.bar_seconds[hit.bar - 1] == pytest.approx(hit.seconds, abs=1e-3)
        assert sheet.bars[hit.bar - 1].theme != sheet.bars[hit.bar - 2].theme


def test_hits_that_cannot_be_met_are_named_with_the_reason(model):
    hits = (Hit(1), Hit(8), Hit(8.02), Hit(12, "end"), Hit(14), Hit(99))
    sheet = plan_cue(footage(20), Brief(hits=hits, start_seconds=2), model, seed=0)
    assert [hit.problem for hit in sheet.hits] == [
        *("before the music starts", "", "too close to the hit at 8.000 s"),
        *("", "after the ending", "after the ending"),
    ]


def test_intensity_and_motion_both_raise_density(model):
    def density(speed, intensity=0.5):
        sheet = plan_cue(footage(20, speed=speed), Brief(intensity=intensity), model, seed=0)
        return np.mean([bar.density for bar in sheet.bars[:-1]])

    for rising in (
        [density(s) for s in (0.002, 0.03, 0.4)],
        [density(0.03, x) for x in (0.2, 0.5, 0.8)],
    ):
        assert all(low + 2 < high for low, high in pairwise(rising))
