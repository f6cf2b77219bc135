from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from listening import onset_seconds
from vbgm import pipeline
from vbgm.cue.analysis import Analysis, Cut
from vbgm.cue.brief import HIT_KINDS, Brief, Hit
from vbgm.cue.checks import check_cue
from vbgm.lab.evaluation.control import control_errors
from vbgm.lab.evaluation.measures import measure
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.models.sampling import Sampling, draw
from vbgm.models.tokens.vocabulary import BAND

PARTS = {part.name: part for part in BAND}


def test_the_nucleus_leaves_out_the_tail_and_temperature_sharpens():
    logits, rng = np.log(np.float32([0.5, 0.3, 0.15, 0.05])), np.random.default_rng(0)

    def shares(**options):
        return (
            np.bincount([draw(logits, Sampling(**options), rng) for _ in range(2000)], minlength=4)
            / 2000
        )

    assert shares(temperature=1, top_p=0.75) == pytest.approx([0.625, 0.375, 0, 0], abs=0.03)
    assert shares(temperature=0.5, top_p=1)[0] == pytest.approx(0.25 / 0.365, abs=0.03)


@given(
    st.sets(st.sampled_from(sorted(PARTS)), min_size=1),
    st.floats(0.1, 12),
    st.sampled_from(["C", "F#", "Ebm", "Dm"]),
    st.floats(0, 1),
    st.integers(0, 99),
)
def test_exactly_the_instruments_asked_for_play_in_range_and_in_time(
    names, seconds, key, control, seed
):
    cue = pipeline.score(
        Analysis(seconds), Brief(instruments=tuple(names), key=key, control=control, seed=seed)
    )
    check_cue(cue)
    assert {track.name for track in cue.score.tracks if track.notes} == names
    for track in cue.score.tracks:
        part = PARTS[track.name]
        assert all(part.lowest <= note.pitch <= part.highest for note in track.notes)
        assert (
            cue.sheet.tempo_map.seconds_at(max(note.end_pulses for note in track.notes)) <= seconds
        )
        if part.monophonic:
            assert all(
                first.end_pulses <= second.onset_pulses for first, second in pairwise(track.notes)
            )


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.floats(1, 3), st.sampled_from(HIT_KINDS[:3])), min_size=1, max_size=4),
    st.floats(0.05, 3),
    st.sampled_from([None, 55, 133]),
    st.sampled_from(["accent", "end"]),
    st.booleans(),
)
def test_every_hit_a_second_from_the_next_has_an_onset_on_it(steps, tail, tempo, last_kind, loop):
    times = np.cumsum([step for step, _ in steps]) - 0.7
    kinds = [*(kind for _, kind in steps[:-1]), "accent" if loop else last_kind]
    hits = tuple(map(Hit, times.tolist(), kinds))
    rhythm = Analysis(times[-1] + tail + loop)
    cue = pipeline.score(
        rhythm,
        Brief(
            hits=hits, tempo_bpm=tempo, loop=loop, control=0, instruments=("bass", "piano"), seed=0
        ),
    )
    check_cue(cue)
    assert [hit.problem for hit in cue.sheet.hits] == [""] * len(hits)
    assert all(np.abs(onset_seconds(cue) - time).min() < 0.002 for time in times)


def test_at_a_slow_held_tempo_a_hit_just_before_the_ending_sounds_too():
    cue = pipeline.score(Analysis(9), Brief(tempo_bpm=40, hits=(Hit(7.7), Hit(8.9, "end")), seed=0))
    assert np.abs(onset_seconds(cue) - 7.7).min() < 0.002
    assert onset_seconds(cue)[-1] == pytest.approx(8.9, abs=0.002)


def test_a_hit_a_tenth_of_a_second_before_the_ending_is_played_where_the_report_says():
    cue = pipeline.score(
        Analysis(14), Brief(tempo_bpm=60, hits=(Hit(12.1), Hit(12.2, "end")), seed=1)
    )
    assert [hit.problem for hit in cue.sheet.hits] == ["", ""]
    assert onset_seconds(cue)[-2:] == pytest.approx([12.1, 12.2], abs=0.002)


def test_a_cut_on_the_frame_of_an_end_hit_is_met():
    rhythm = Analysis(9, 24, (0.05,) * 45, cuts=(Cut(7.0, 0.5),))
    cue = pipeline.score(rhythm, Brief(hits=(Hit(7.0, "end"),), seed=0))
    assert [(hit.problem, abs(hit.late_seconds) < 0.002) for hit in cue.sheet.hits] == [
        ("", True)
    ] * 2


def test_a_stop_is_silent_until_the_next_hit():
    cue = pipeline.score(Analysis(12), Brief(hits=(Hit(4.2, "stop"), Hit(7.1)), seed=0))
    seconds_at = cue.sheet.tempo_map.seconds_at
    notes = [note for track in cue.score.tracks for note in track.notes]
    assert not [
        n for n in notes if seconds_at(n.end_pulses) > 4.65 and seconds_at(n.onset_pulses) < 7.09
    ]


def test_control_errors_vanish_at_one_and_grow_towards_zero(rhythm, model):
    exact, loose = (
        control_errors(
            [pipeline.score(rhythm, Brief(genre="pop", control=control, seed=1))], model.vocabulary
        )
        for control in (1, 0)
    )
    assert (exact.density, exact.strength) == (0, 0)
    assert loose.density > 0.107
    assert loose.strength > 0.1
    assert max(exact.time, loose.time) < 0.028


def test_more_intensity_gives_more_notes_on_the_same_picture(rhythm):
    brief = Brief(genre="pop", tempo_bpm=110, seed=1)
    thin, usual, full = (
        np.sum(
            np.diff(onset_seconds(pipeline.score(rhythm, replace(brief, intensity=each)))) > 0.05
        )
        for each in (0, 0.5, 1)
    )
    assert thin < usual < full


def test_the_closing_chord_is_the_tonic_of_the_key_asked_for():
    cue = pipeline.score(Analysis(6), Brief(key="F#m", seed=0))
    last = cue.sheet.tempo_map.bar_pulses[-2]
    chord = {
        n.pitch % 12
        for t in cue.score.tracks
        if not t.percussive
        for n in t.notes
        if n.onset_pulses >= last
    }
    assert 6 in chord
    assert chord <= {6, 9, 1}


def test_crashes_are_two_bars_apart_however_many_hits_there_are():
    cue = pipeline.score(
        Analysis(14), Brief(genre="rock", hits=tuple(Hit(1.1 * n) for n in range(1, 11)), seed=0)
    )
    crashes = [note.onset_pulses for note in cue.score.tracks[0].notes if note.pitch == 49]
    assert len(crashes) > 1
    assert min(np.diff(crashes)) >= 2 * 4 * 960 - 240


def test_still_footage_gets_sparse_music_with_no_dead_air():
    cue = pipeline.score(
        Analysis(30, 24, (0.0,) * 150, cuts=(Cut(11, 0.5),), brightness=0.6), Brief(seed=3)
    )
    sounding = np.zeros(3000, bool)
    for track in cue.score.tracks:
        for note in track.notes:
            start, end = (
                round(100 * cue.sheet.tempo_map.seconds_at(p))
                for p in (note.onset_pulses, note.end_pulses)
            )
            sounding[start:end] = True
    assert np.sum(np.diff(onset_seconds(cue)) > 0.05) < 2 * 30
    assert np.diff(np.flatnonzero([True, *sounding, True])).max() < 50


def test_the_shipped_model_seldom_writes_music_with_a_measured_fault(cue, model):
    takes = [pipeline.score(cue.rhythm, replace(cue.brief, seed=seed)) for seed in range(10)]
    measures = [measure(cue_piece(take, model.vocabulary)) for take in takes]
    assert sum(each.faulty for each in measures) <= 1
    assert np.mean([each.in_key for each in measures]) > 0.94


def test_the_seed_decides_everything_and_other_seeds_bring_other_tunes_and_chords():
    brief = Brief(key="C", instruments=("piano", "lead"), seed=0)
    cues = [pipeline.score(Analysis(14), replace(brief, seed=seed)) for seed in (0, 0, 1, 2, 3)]
    assert cues[0] == cues[1]
    assert len({tuple(note.pitch for note in cue.score.tracks[1].notes) for cue in cues}) == 4
    assert len({cue.sheet.themes for cue in cues}) >= 3
