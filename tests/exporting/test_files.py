from dataclasses import replace

import mido
import numpy as np
import pyloudnorm
import pytest
from PIL import Image

import vbgm
from listening import RATE, level_db, midi_notes, onset_seconds, read_sound
from vbgm import pipeline
from vbgm.cue.brief import Brief, Hit
from vbgm.job import Job
from vbgm.lab.evaluation.sync import cuts_heard


def export(cue, folder, *formats):
    (take,) = pipeline.run(Job(cue=cue, formats=formats), folder)
    return take.files


@pytest.fixture(scope="module")
def files(cue, tmp_path_factory):
    return export(cue, tmp_path_factory.mktemp("files"), "mid", "wav", "png", "stems")


def test_midi_is_type_1_with_named_tracks_programs_key_and_markers(files, cue):
    midi = mido.MidiFile(files[".mid"], charset="utf-8")
    assert (midi.type, midi.length) == (1, pytest.approx(25, abs=0.001))
    assert [track.name for track in midi.tracks[1:]] == [
        "Drums",
        "Bass",
        "Piano",
        "Guitar",
        "Strings",
        "Lead",
    ]
    assert [m.program for m in midi if m.type == "program_change"] == [
        t.program for t in cue.score.tracks
    ]
    assert {m.channel for m in midi.tracks[1] if m.type == "note_on"} == {9}
    assert [m.key.rstrip("m") for m in midi if m.type == "key_signature"] == [
        cue.sheet.key.tonic_name
    ]
    assert {"Café", "cut"} <= {m.text for m in midi if m.type == "marker"}


def test_another_program_reads_every_note_at_its_time(files, cue):
    notes = midi_notes(files[".mid"])
    assert len(notes) == sum(len(track.notes) for track in cue.score.tracks)
    assert sorted({note.start for note in notes}) == pytest.approx(onset_seconds(cue), abs=1e-4)
    assert max(note.end for note in notes) <= 25


def test_the_wav_is_as_long_as_the_picture_at_minus_16_lufs_and_has_rung_out(files):
    sound = read_sound(files[".wav"])
    assert sound.shape == (2, 25 * RATE)
    assert pyloudnorm.Meter(RATE).integrated_loudness(sound.T) == pytest.approx(-16, abs=0.3)
    assert 20 * np.log10(np.abs(sound).max()) < -1
    assert level_db(sound, 25 - 1 / 24) < -60


def test_stems_sum_to_the_mix(files):
    stems = [read_sound(path) for suffix, path in files.items() if "stem" in suffix]
    assert len(stems) == 6
    assert min(map(level_db, stems)) > -45
    assert np.abs(sum(stems) - read_sound(files[".wav"])).max() < 4 / 32768


def test_a_hit_stands_out_from_the_beats_around_it(files, cue):
    sound, beat = read_sound(files[".wav"]), 60 / cue.sheet.tempo_map.base_bpm
    before, hit, after = (level_db(sound, 6.7 + n * beat, 6.8 + n * beat) for n in (-1, 0, 1))
    assert hit > max(before, after) + 3


def test_the_examples_cuts_are_heard(rhythm):
    # With no hit of the user's, which would take the tempo for itself.
    cue = pipeline.score(rhythm, Brief(genre="pop", seed=1))
    assert sum(cuts_heard(cue, rhythm.hard_cut_seconds)) >= 4


def test_the_picture_shows_each_part_in_its_colour(files):
    pixels = np.asarray(Image.open(files[".png"]), int)[200:].reshape(-1, 3)
    for colour in ((0, 114, 178), (0, 158, 115), (213, 94, 0)):
        assert (np.abs(pixels - colour).max(axis=1) < 70).sum() > 200


def test_gain_moves_the_loudness(cue, tmp_path):
    sound = read_sound(
        export(replace(cue, brief=replace(cue.brief, gain_db=-9)), tmp_path, "wav")[".wav"]
    )
    assert pyloudnorm.Meter(RATE).integrated_loudness(sound.T) == pytest.approx(-25, abs=0.3)


def test_start_and_end_leave_silence_and_times_still_count_from_the_first_frame(tmp_path):
    vbgm.score(duration=14, start=3.3, end=11, hits=[Hit(6.1)], output=tmp_path, seed=0)
    sound, notes = read_sound(tmp_path / "music.wav"), midi_notes(tmp_path / "music.mid")
    assert sound.shape[1] == 14 * RATE
    assert (
        max(level_db(sound, 0, 3.29), level_db(sound, 11.02)) < -90 < -30 < level_db(sound, 3.3, 9)
    )
    assert min(note.start for note in notes) >= 3.299
    assert min(abs(note.start - 6.1) for note in notes) < 0.002


def test_a_loop_starts_with_its_own_tail_and_has_no_click_at_the_seam(tmp_path):
    vbgm.score(
        duration=8,
        loop=True,
        mood="calm",
        instruments=["strings"],
        intensity=0,
        output=tmp_path,
        seed=0,
    )
    sound = read_sound(tmp_path / "music.wav")
    assert level_db(sound, 0, 0.01) == pytest.approx(level_db(sound, 7.99), abs=6)
    assert np.abs(sound[:, 0] - sound[:, -1]).max() < 3 * np.abs(np.diff(sound[:, -480:])).max()
