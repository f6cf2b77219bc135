"""What is added to the band: doublings, echoes, a side-chain, sweeps, swells and impacts."""

from dataclasses import replace

import mido
import numpy as np
import pretty_midi
import pytest

import vbgm
from desk import PULSES_A_SECOND, cue_for, plan_for, track
from listening import RATE, level_db, share_db
from vbgm.audio import filters
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.mix import passages
from vbgm.audio.render import render, rendering
from vbgm.cue.analysis import Speech
from vbgm.cue.sheet import Rest
from vbgm.music.notes import LIFT, Control


def lifted(*steps):
    """Controls from pairs of seconds and a lift."""
    return tuple(Control(at * PULSES_A_SECOND, LIFT, round(127 * lift)) for at, lift in steps)


def stems_of(plan):
    with rendering(plan, stems=True) as sound:
        return dict(zip(plan.stems, np.concatenate(list(sound.blocks), axis=2), strict=True))


@pytest.fixture(scope="module")
def trailer():
    return vbgm.score(duration=30, genre="trailer", seed=0)


@pytest.mark.parametrize("genre", ["pop", "rock", "electronic"])
def test_a_band_is_as_bright_as_a_real_recording(genre):
    sound = render(plan_of(vbgm.score(duration=30, genre=genre, seed=0)))
    assert -21 < share_db(sound, 4000) < -14


def test_a_trailer_grows_to_its_end_and_its_stems_still_sum_to_the_mix(trailer):
    plan = plan_of(trailer)
    stems, mix = stems_of(plan), render(plan)
    assert list(stems) == list(trailer.sheet.instruments)
    assert np.abs(sum(stems.values()) - mix).max() < 0.01
    assert level_db(mix, 22, 27) > level_db(mix, 0, 5) + 6


def test_doublings_join_as_the_music_rises_in_their_parts_stems_and_in_the_midi(trailer, tmp_path):
    heard = {(c.stem, c.sound): c.notes for c in plan_of(trailer).channels}
    assert 5 < heard["bass", "low-brass"][0][0] < heard["strings", "choir"][0][0]
    file = pretty_midi.PrettyMIDI(str(vbgm.export(trailer, formats="mid", output=tmp_path)[".mid"]))
    (choir,) = (each for each in file.instruments if each.name == "Choir, doubling strings")
    assert choir.program == 52
    assert sorted(n.pitch for n in choir.notes) == sorted(n[2] for n in heard["strings", "choir"])


@pytest.mark.parametrize("named", [True, False])
def test_a_doubling_in_an_edited_file_is_not_taken_for_an_edit(trailer, named, tmp_path):
    file = mido.MidiFile(vbgm.export(trailer, formats="mid", output=tmp_path)[".mid"])
    for number, each in enumerate(file.tracks if not named else ()):
        each.name = f"Track {number}"
    file.save(tmp_path / "edited.mid")
    assert vbgm.revise(trailer, notes=tmp_path / "edited.mid").score == trailer.score


def test_parts_and_sounds_that_the_user_names_play_alone(trailer):
    def sounds(cue, stem):
        return {channel.sound for channel in plan_of(cue).channels if channel.stem == stem}

    assert len(sounds(trailer, "lead")) > 1
    assert sounds(vbgm.revise(trailer, sound="lead=flute"), "lead") == {"flute"}
    named = vbgm.score(duration=10, genre="trailer", instruments="bass,strings,lead", seed=0)
    assert sounds(named, "lead") == {"soft-horn"}


def test_an_echo_comes_a_dotted_eighth_later_on_the_other_side():
    notes = [(0, 0.1, 60, 100), (3.5, 0.1, 60, 100)]
    guitar = track("guitar", "muted-guitar", notes, controls=lifted((0, 0)))
    sound = render(plan_of(cue_for((guitar,), 4, genre="corporate")))
    left, right = sound
    assert level_db(sound, 0.375, 0.425) > level_db(sound, 0.32, 0.37) + 6
    assert level_db(right, 0, 0.05) > level_db(left, 0, 0.05) + 3
    assert level_db(left, 0.375, 0.425) > level_db(right, 0.375, 0.425) + 3


def test_a_pad_dips_at_each_kick_where_the_style_has_a_side_chain():
    def dip_db(genre):
        steady = {"controls": lifted((0, 0))}
        drums = track("drums", "electronic-kit", [(at, 0.1, 36, 40) for at in (1, 2, 3)], **steady)
        pad = track("strings", "organ", [(0, 4, 69, 90)], **steady)
        sound = stems_of(plan_of(cue_for((drums, pad), 4, genre=genre)))["strings"]
        return np.mean([level_db(sound, t - 0.1, t) - level_db(sound, t, t + 0.1) for t in (1, 2)])

    assert dip_db("dance") > dip_db("pop") + 3


def test_a_sweep_opens_steadily_wherever_blocks_end(monkeypatch):
    plan = plan_for("bright-pad", [(0, 4, 57, 110)], 4)
    opening = tuple((step / 4, 20 + 4 * step) for step in range(12))
    swept = replace(plan, channels=(replace(plan.channels[0], brightness=opening),))
    plain, sound = render(plan), render(swept)

    def dulled_db(at):
        span = np.s_[:, round(at * RATE) : round((at + 0.5) * RATE)]
        return share_db(plain[span], 4000) - share_db(sound[span], 4000)

    assert dulled_db(0.2) > dulled_db(1.2) + 6 > dulled_db(2.2) + 12
    assert dulled_db(3.2) == pytest.approx(0, abs=0.1)
    monkeypatch.setattr(passages, "BLOCK_SAMPLES", filters.FRAME_SAMPLES)
    assert np.abs(render(swept) - sound).max() < 1e-4


def rising(**options):
    """One soft drum at 4 s, where the music steps up."""
    strokes = [(0, 0.1, 37, 60), (4, 0.1, 37, 60), (7, 0.1, 37, 60)]
    drums = track("drums", "trailer-kit", strokes, controls=lifted((0, 0.2), (4, 0.7)))
    return plan_of(cue_for((drums,), 8, genre="trailer", **options))


def test_a_swell_leads_into_a_rise_and_an_impact_lands_on_it():
    sound = render(rising())
    assert level_db(sound, 3.7, 3.95) > level_db(sound, 2.7, 2.95) + 6
    assert level_db(sound, 2.7, 2.95) > level_db(sound, 1.7, 1.95) + 6
    assert share_db(sound[:, 3 * RATE : 4 * RATE], 2000) > -3
    assert share_db(sound[:, round(4.05 * RATE) : 5 * RATE], 200) < -6


@pytest.mark.parametrize("options", [{"speech": [Speech(2, 3, -20)]}, {"rests": [Rest(2, 4)]}])
def test_nothing_swells_over_speech_or_through_a_stop(options):
    assert {channel.sound for channel in rising(**options).channels} == {"trailer-kit", "impact"}
