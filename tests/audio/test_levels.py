"""The user's faders, and excerpts of a mix."""

from dataclasses import replace

import mido
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import vbgm
from vbgm.audio import loudness
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.excerpts import Excerpts
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.render import gains_of, rendering
from vbgm.cue.files import read_cue
from vbgm.cue.levels import PartLevel

BAND = {"genre": "rock", "instruments": "drums,bass,piano,lead", "seed": 3}


@pytest.fixture(scope="module")
def cue():
    return vbgm.score(duration=12, **BAND)


def sounds(cue, folder, formats="wav,stems"):
    files = vbgm.export(cue, formats=formats, output=folder)
    return {name: soundfile.read(path)[0] for name, path in files.items() if name.endswith(".wav")}


def test_a_level_changes_no_note_and_is_kept_in_the_cue(cue, tmp_path):
    vbgm.revise(cue, level=["Drums=\u22123,5 dB", "bass=mute"], output=tmp_path, formats="mid")
    kept = read_cue(tmp_path / "music.cue.json")
    assert (kept.score, kept.sheet, kept.brief.seed) == (cue.score, cue.sheet, cue.brief.seed)
    assert kept.brief.levels == (PartLevel("drums", -3.5), PartLevel("bass", mute=True))
    assert vbgm.revise(kept, bars="2").brief.levels == kept.brief.levels
    assert vbgm.revise(kept, level="bass=auto").brief.levels == kept.brief.levels[:1]
    assert vbgm.revise(kept, level="auto").brief.levels == ()


def test_a_fader_moves_its_own_part_and_no_other(cue, tmp_path):
    quiet = replace(cue, brief=cue.brief.with_given(gain_db=-12))
    plain = sounds(quiet, tmp_path / "plain")
    moved = sounds(vbgm.revise(quiet, levels={"piano": 6, "drums": "mute"}), tmp_path / "moved")
    assert not moved[".stem-drums.wav"].any()
    assert np.abs(moved[".stem-bass.wav"] - plain[".stem-bass.wav"]).max() < 1e-3
    assert np.abs(moved[".stem-piano.wav"] - 1.995 * plain[".stem-piano.wav"]).max() < 1e-3
    stems = sum(sound for name, sound in moved.items() if "stem" in name)
    assert np.abs(stems - moved[".wav"]).max() < 2e-4


def test_a_solo_is_that_part_alone(cue, tmp_path):
    solo = sounds(vbgm.revise(cue, level="bass=solo"), tmp_path)
    assert solo[".wav"].any()
    assert np.array_equal(solo[".wav"], solo[".stem-bass.wav"])


def test_a_solo_on_a_part_that_does_not_play_silences_nothing(cue):
    assert plan_of(vbgm.revise(cue, level="guitar=solo")).faders == ()


def test_faders_at_the_top_do_not_clip(cue, tmp_path):
    loud = vbgm.revise(cue, level="drums=12,bass=12,piano=12,lead=12")
    mix = sounds(loud, tmp_path, "wav")[".wav"].T.astype(np.float32)
    assert -2 < 20 * np.log10(loudness.true_peaks(mix).max()) < -1


def test_the_midi_file_has_the_faders_and_all_the_notes(cue, tmp_path):
    def read(each):
        path = vbgm.export(each, formats="mid", output=tmp_path)[".mid"]
        return {
            track.name: (
                next(m.value for m in track if m.is_cc(7)),
                sum(m.type == "note_on" for m in track),
            )
            for track in mido.MidiFile(path).tracks[1:]
        }

    plain, moved = read(cue), read(vbgm.revise(cue, level="bass=-12,drums=mute"))
    assert moved["Drums"] == (0, plain["Drums"][1])
    assert moved["Bass"][0] == pytest.approx(plain["Bass"][0] / 2, abs=1)
    assert moved["Piano"] == plain["Piano"]


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ("bass=loud", "PART=DB"),
        ("bass", "PART=DB"),
        ("tuba=-3", "tuba"),
        ("bass=40", "from -60 to 12"),
        ("bass=nan", "from -60 to 12"),
        ("video=solo", "only a part"),
    ],
)
def test_a_wrong_level_names_its_cause(cue, level, cause):
    with pytest.raises(vbgm.InputError, match=cause):
        vbgm.revise(cue, level=level)


@pytest.fixture(
    scope="module",
    params=[
        {**BAND, "start": 1.3, "hit": "9=stop", "scene": "12-14=silent"},
        {**BAND, "loop": True},
        {"model": "nes", "seed": 1, "ending": "fade"},
    ],
    ids=["silences", "loop", "chip"],
)
def whole(request):
    plan = plan_of(vbgm.score(duration=20, **request.param))
    with rendering(plan, stems=True) as sound:
        return plan, sound.gains, np.dstack(list(sound.blocks)), Excerpts(plan, OwnVoices())


@settings(max_examples=12, deadline=None, derandomize=True)
@given(share=st.floats(0, 0.999), samples=st.integers(1, 400_000))
def test_an_excerpt_is_what_the_whole_render_has_there(whole, share, samples):
    plan, gains, stems, excerpts = whole
    music = plan.music_samples
    start = music[int(share * len(music))]
    wanted = range(start, min(start + samples, music.stop))
    heard = excerpts.read(wanted) * gains_of(gains, start - music.start, len(wanted))
    assert np.abs(heard - stems[..., wanted.start : wanted.stop]).max() < 1e-4
