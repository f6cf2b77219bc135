import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from desk import band, cents_off, cue_for, plan_for
from listening import RATE, level_db, read_sound
from vbgm import InputError, pipeline
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.render import render
from vbgm.audio.soundfonts import find_soundfont
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.exporting.midi import write_midi
from vbgm.job import Job

SF2 = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
SF3 = Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3")
pytestmark = pytest.mark.skipif(
    not (SF2.exists() and SF3.exists() and shutil.which("fluidsynth")),
    reason="needs the packages of .ci/sound.sh",
)


@pytest.mark.parametrize("font", [SF2, SF3])
def test_a_font_plays_in_tune_and_with_dynamics(font):
    notes = [(0, 0.8, 60, 100), (1, 0.8, 72, 100), (3, 0.8, 60, 40)]
    sound = render(plan_for("grand-piano", notes, 4), font)
    for at, _, pitch, _ in notes:
        assert abs(cents_off(sound[:, at * RATE :][:, : RATE // 2], pitch)) < 15
    assert level_db(sound, 3, 3.5) < level_db(sound, 0, 0.5) - 8


def semitone_profile(sound):
    """The strength of each semitone from C2 to C6, in each quarter of a second."""
    frames = sound.mean(axis=0)[: 4 * RATE].reshape(16, -1)
    powers = np.abs(np.fft.rfft(frames * np.hanning(RATE // 4))) ** 2
    edges = np.rint(440 * 2 ** ((np.arange(35.5, 85) - 69) / 12) / 4).astype(int)
    return np.add.reduceat(powers, edges, axis=1)[:, :-1].ravel() ** 0.5


@pytest.mark.parametrize(("font", "likeness"), [(SF2, 0.85), (None, 0.7)])
def test_the_audio_has_the_notes_that_fluidsynth_plays_from_the_midi(font, likeness, tmp_path):
    cue = cue_for(band(5)[1:], 5)
    write_midi(cue, tmp_path / "cue.mid")
    options = ["-ni", "-r", "48000", "-F", tmp_path / "cue.wav", SF2, tmp_path / "cue.mid"]
    subprocess.run(["fluidsynth", *options], capture_output=True, check=True)
    theirs = semitone_profile(read_sound(tmp_path / "cue.wav"))
    ours = semitone_profile(render(plan_of(cue), font))
    assert np.corrcoef(ours, theirs)[0, 1] > likeness > np.corrcoef(np.roll(ours, 1), theirs)[0, 1]


def test_a_fonts_drums_ring_on_and_stop_with_their_passage():
    scenes = [(0, 3, {}), (3, 3.6, {"silent": True}), (3.6, 6, {})]
    sound = render(plan_of(cue_for(band(6)[:1], 6, scenes=scenes)), SF2)
    assert level_db(sound, 0.35, 0.49) > -45
    assert level_db(sound, 3, 3.99) < -90 < -30 < level_db(sound, 4, 4.2)


def test_no_font_is_used_unless_one_is_named(monkeypatch):
    monkeypatch.delenv("VBGM_SOUNDFONT", raising=False)
    assert find_soundfont() is None
    monkeypatch.setenv("VBGM_SOUNDFONT", str(SF3))
    assert (find_soundfont(), find_soundfont(SF2)) == (SF3, SF2)


def test_the_chip_takes_no_notice_of_a_font(monkeypatch, tmp_path):
    monkeypatch.setenv("VBGM_SOUNDFONT", "missing.sf2")
    (take,) = pipeline.run(
        Job(Brief(model="nes", seed=0), Analysis(3.0), formats=("wav",)), tmp_path
    )
    assert level_db(read_sound(take.files[".wav"])) > -30


@pytest.mark.parametrize(("system", "advice"), [("darwin", "brew install"), ("win32", "PATH")])
def test_without_the_library_one_line_says_how_to_get_it(system, advice, monkeypatch):
    monkeypatch.setitem(sys.modules, "fluidsynth", None)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(InputError, match=f"^a SoundFont needs .*{advice}"):
        find_soundfont(SF2)


@pytest.mark.parametrize(("size", "message"), [(3, "not a SoundFont"), (100_000, "truncated")])
def test_a_partial_font_is_refused(size, message, tmp_path):
    (tmp_path / "font.sf2").write_bytes(SF2.read_bytes()[:size])
    with pytest.raises(InputError, match=message):
        find_soundfont(tmp_path / "font.sf2")


def test_a_damaged_font_is_refused(tmp_path):
    (tmp_path / "font.sf2").write_bytes(SF2.read_bytes()[:24].ljust(SF2.stat().st_size, b"\0"))
    with pytest.raises(InputError, match="cannot load"):
        render(plan_for("harp", [(0, 1, 60, 90)], 1), find_soundfont(tmp_path / "font.sf2"))
