"""A score goes to real MuseScore, is edited and saved there, and comes back."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import soundfile

from exporting.notation.playback import MUSESCORE, converted, needs_musescore
from vbgm.cue.files import read_cue
from vbgm.inputs.tunes.musescore import convert
from vbgm.music.midi import MidiPiece

# Each note's value and pitch. Three are outside the key, so no composer would write them by chance.
WRITTEN = [("quarter", 73), ("eighth", 78), ("eighth", 80), ("half", 84)]


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def rewrite_the_top_staffs_second_bar(score):
    saved = ElementTree.parse(converted(score, ".mscx"))
    bar = saved.findall("Score/Staff[1]/Measure")[1]
    bar[:] = [ElementTree.Element("voice")]
    chord = "<Chord><durationType>{}</durationType><Note><pitch>{}</pitch></Note></Chord>"
    bar[0].extend(ElementTree.fromstring(chord.format(*each)) for each in WRITTEN)
    saved.write(edited := score.with_name("edited.mscx"))
    convert(Path(MUSESCORE), edited, score, "")


def notes_in(path):
    return {track.name: track.notes for track in read_cue(path).score.tracks}


def second_bar(midi):
    (lead,) = (track for track in MidiPiece.read(midi).tracks if track.name.lower() == "lead")
    notes = zip(lead.onset_pulses / 960, lead.pitches.tolist(), strict=True)
    return [(round(2 * beat) / 2, pitch) for beat, pitch in notes if 3.9 < beat < 7.9]


@needs_musescore
def test_an_edit_is_in_the_next_take_and_its_audio_and_outlives_a_new_take(run, folder):
    music = ["--duration", "6bars", "--genre", "pop", "--key", "C", "--tempo", "150", "--seed", "1"]
    music += ["--metre", "4/4", "--swing", "0", "--instruments", "bass,piano,lead"]
    succeeds(run("score", *music, "--formats", "wav", program="vbgm"))
    succeeds(run("music.cue.json", "--formats", "mscz"))
    rewrite_the_top_staffs_second_bar(score := folder / "music.mscz")
    saved = score.read_bytes()

    assert "Took and locked your lead in bar" in succeeds(run("music.mscz"))
    edit = [(4, 73), (5, 78), (5.5, 80), (6, 84)]
    assert second_bar(folder / "music.take2.mid") == edit
    first, second = (notes_in(folder / f"music{take}.cue.json") for take in ("", ".take2"))
    assert (first["bass"], first["piano"]) == (second["bass"], second["piano"])
    before, after = (level_of_c_sharp(folder / f"music{take}.wav") for take in ("", ".take2"))
    assert after > 3 * before
    assert score.read_bytes() == saved

    succeeds(run("revise", "music.take2.cue.json", "--seed=2", "--formats=mid", program="vbgm"))
    assert second_bar(folder / "music.take3.mid") == edit
    assert notes_in(folder / "music.take3.cue.json")["piano"] != first["piano"]


def level_of_c_sharp(wav):
    """At the edit's first note, which lasts from 1.6 s to 2 s."""
    sound, rate = soundfile.read(wav)
    beat = sound[round(1.6 * rate) : 2 * rate].mean(axis=1)
    spectrum = np.abs(np.fft.rfft(beat * np.hanning(len(beat))))
    return spectrum[abs(np.fft.rfftfreq(len(beat), 1 / rate) - 554.4) < 5].max()


def test_a_score_with_no_cue_beside_it_is_told_how_to_name_one(run, folder):
    succeeds(run("tune.cue.json", "--formats", "musicxml"))
    (folder / "tune.musicxml").rename(folder / "mine.musicxml")
    assert "vbgm-musescore CUE --notes mine.musicxml" in run("mine.musicxml").stderr
