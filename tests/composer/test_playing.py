"""How the notes are played, as the MIDI file has it."""

from collections import Counter

import mido
import numpy as np
import pytest

import vbgm
from listening import midi_notes, onset_seconds
from vbgm import InputError, pipeline
from vbgm.cue.analysis import Analysis, Cut
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CLOSED_HAT
from vbgm.music.notes import EXPRESSION, SUSTAIN


def cut_footage(speed):
    cuts = tuple(Cut(seconds, 0.6) for seconds in (2.1, 4.63, 7.9, 9.37, 12.2, 15.55))
    return Analysis(20, 24, (speed,) * 100, cuts=cuts, brightness=0.5)


@pytest.fixture(scope="module")
def calm():
    parts = "bass,piano,guitar,strings"
    return vbgm.score(
        duration=24, genre="acoustic", mood="calm", instruments=parts, hit=9.13, seed=2
    )


def test_the_pedal_and_swells_are_in_the_midi_file_and_the_pedal_ends_up(calm, tmp_path):
    file = mido.MidiFile(vbgm.export(calm, formats="mid", output=tmp_path)[".mid"])
    values = {
        (track.name, number): [m.value for m in track if m.is_cc(number)]
        for track in file.tracks
        for number in (SUSTAIN, EXPRESSION)
    }
    pedal = values["Piano", SUSTAIN]
    assert len(pedal) > 8
    assert pedal == [127, 0] * (len(pedal) // 2)
    assert np.sum(np.diff(values["Strings", EXPRESSION]) > 0) > 4
    assert not values["Strings", SUSTAIN]


def test_players_stray_a_little_and_strum_but_never_move_a_hit(calm):
    tempo_map = calm.sheet.tempo_map
    strays = [
        tempo_map.seconds_at(note.onset_pulses)
        - tempo_map.seconds_at(tempo_map.place_pulses(*tempo_map.nearest_place(note.onset_pulses)))
        for note in calm.score.tracks[1].notes
        if abs(tempo_map.seconds_at(note.onset_pulses) - 9.13) > 0.01
    ]
    assert 0.002 < np.std(strays) < 0.012
    near = onset_seconds(calm)[np.abs(onset_seconds(calm) - 9.13) < 0.05]
    assert near == pytest.approx([9.13], abs=0.001)
    onsets = Counter()
    for seed in range(4):
        cue = vbgm.score(duration=12, genre="country", instruments="bass,guitar,lead", seed=seed)
        for pulses in {note.onset_pulses for note in cue.score.tracks[1].notes}:
            onsets[seed, cue.sheet.tempo_map.nearest_place(pulses)] += 1
    assert max(onsets.values()) > 2


def test_another_sound_changes_no_note_and_names_its_program(calm):
    new = vbgm.revise(calm, sound="piano=organ")
    assert [t.notes for t in new.score.tracks] == [t.notes for t in calm.score.tracks]
    piano = new.score.tracks[1]
    assert (piano.sound, piano.program) == ("organ", 16)
    assert all(control.number != SUSTAIN for control in piano.controls)
    assert vbgm.revise(new, parts="piano").score.tracks[1].sound == "organ"
    with pytest.raises(InputError, match="choose from grand-piano"):
        vbgm.revise(calm, sound="piano=dusty-kit")


def test_a_band_strikes_cuts_on_eighths_and_calm_music_leans_only_where_something_changes():
    band = pipeline.score(cut_footage(0.1), Brief(genre="rock", seed=0)).sheet
    met = [fit for fit in band.hits if not fit.problem]
    assert len(met) >= 4
    assert all(fit.beat % 0.5 == 0 for fit in met)
    soft = pipeline.score(cut_footage(0.005), Brief(genre="ambient", seed=0)).sheet
    marked = [fit for fit in soft.hits if not fit.problem]
    assert len(marked) >= 5
    for fit in marked:
        plan, before = soft.bars[fit.bar - 1], soft.bars[fit.bar - 2]
        if any(each.is_touch and each.tick == 4 * (fit.beat - 1) for each in plan.accents):
            continue
        changes = plan.harmony[0] != (before.harmony[1] if fit.beat == 1 else plan.harmony[1])
        assert fit.beat in (1, 3)
        assert changes or plan.starts_section or plan.final or set(plan.parts) - set(before.parts)
    assert max(accent.weight for plan in soft.bars for accent in plan.accents) <= 0.3


def test_calm_music_touches_a_cut_between_its_chords_with_one_light_note():
    def piano(cuts):
        picture = Analysis(16, 24, (0.001,) * 80, cuts=cuts, brightness=0.5)
        brief = Brief(genre="solo-piano", mood="calm", tempo_bpm=60, intensity=0.1, seed=0)
        cue = pipeline.score(picture, brief)
        assert not any(fit.problem for fit in cue.sheet.hits)
        return [(cue.sheet.tempo_map.nearest_place(n.onset_pulses), n) for n in notes_of(cue)]

    plain = piano(())
    tick = next(at for at in (6, 10, 14, 2) if (1, at) not in dict(plain))
    touched = piano((Cut(4 + tick / 4, 0.3),))
    (note,) = [note for place, note in touched if place == (1, tick)]
    assert note.velocity <= max(each.velocity for (bar, _), each in plain if bar == 1)


def notes_of(cue):
    return [note for track in cue.score.tracks for note in track.notes]


def test_a_drummer_plays_the_sixteenths_of_the_hi_hat_far_more_lightly_than_the_beats():
    picture = Analysis(20, 24, (0.5,) * 100, brightness=0.5)
    drums = pipeline.score(picture, Brief(genre="pop", mood="happy", seed=0)).score.tracks[0]
    hats = [note for note in drums.notes if note.pitch == CLOSED_HAT]
    beats, sixteenths = (
        np.median([n.velocity for n in hats if round(n.onset_pulses / 240) % 4 in places])
        for places in ((0,), (1, 3))
    )
    assert 0.45 < sixteenths / beats < 0.7


def test_a_hit_has_the_claps_that_its_bars_backbeat_has():
    options = {"genre": "pop", "mood": "energetic", "intensity": 1, "tempo": 120, "seed": 0}
    cue = vbgm.score(duration=24, hit=17.25, **options)
    seconds_at, drums = cue.sheet.tempo_map.seconds_at, cue.score.tracks[0].notes
    claps = {round(seconds_at(note.onset_pulses) * 8) / 8 for note in drums if note.pitch == 39}
    assert {16.5, 17.25} <= claps


def test_a_band_plays_up_to_a_hit_and_on_from_it_at_its_own_level():
    cue = vbgm.score(duration=16, genre="pop", mood="energetic", tempo=120, hit=5.25, seed=0)
    hats = {
        cue.sheet.tempo_map.nearest_place(note.onset_pulses): note.velocity
        for note in cue.score.tracks[0].notes
        if note.pitch == CLOSED_HAT
    }
    around = [tick for tick in (6, 7, 8, 9, 11, 12, 13, 14) if {(1, tick), (2, tick)} <= {*hats}]
    assert len(around) >= 3
    assert np.mean([hats[2, tick] - hats[1, tick] for tick in around]) > -5


@pytest.mark.parametrize(
    ("options", "late"), [({"genre": "jazz"}, 1), ({"swing": 0.8}, 0.8), ({}, 0)]
)
def test_swing_moves_the_off_beats_and_cuts_are_still_met(options, late, tmp_path):
    brief = Brief(**{"genre": "pop", "tempo_bpm": 120, "seed": 0} | options)
    cue = pipeline.score(cut_footage(0.1), brief)
    notes = midi_notes(vbgm.export(cue, formats="mid", output=tmp_path)[".mid"])
    phases = np.array([note.start % 0.5 / 0.5 for note in notes])
    assert np.median(phases[(phases > 0.42) & (phases < 0.72)]) == pytest.approx(
        0.5 + late / 6, abs=0.02
    )
    for fit in cue.sheet.hits:
        assert fit.problem or min(abs(note.start - fit.seconds) for note in notes) < 0.042


@pytest.mark.parametrize("metre", ["3/4", "6/8"])
@pytest.mark.parametrize("loop", [False, True])
def test_another_metre_holds_through_hits_loops_and_midi(metre, loop, tmp_path):
    cue = vbgm.score(
        duration=14, metre=metre, loop=loop, hit=5.3, seed=0, output=tmp_path, formats="mid"
    )
    signatures = [m for m in mido.MidiFile(tmp_path / "music.mid") if m.type == "time_signature"]
    assert [f"{m.numerator}/{m.denominator}" for m in signatures] == [metre]
    assert np.abs(onset_seconds(cue) - 5.3).min() < 0.002
    assert not loop or cue.sheet.tempo_map.bar_seconds[-1] == pytest.approx(14, abs=1e-3)


def test_the_fit_report_does_not_claim_a_hit_that_a_lock_keeps_out():
    cue = vbgm.score(duration=12, tempo=120, instruments="bass", seed=0)
    locked = vbgm.revise(vbgm.revise(cue, lock="2-3"), hit=3.06)
    assert locked.sheet.hits[0].problem == "its bar is locked"
    assert not vbgm.revise(locked, unlock="all").sheet.hits[0].problem
