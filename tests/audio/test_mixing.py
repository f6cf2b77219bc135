import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pyloudnorm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from desk import PULSES_A_SECOND, band, cue_for, plan_for, track
from listening import RATE, level_db, read_sound
from vbgm.audio import filters
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.files import write_audio
from vbgm.audio.mix import passages
from vbgm.audio.mix.room import reverberation, room_spectra
from vbgm.audio.mix.voices import variants_of
from vbgm.audio.plan import PlayedNote, pedalled
from vbgm.audio.render import render, rendering
from vbgm.cli.main import main
from vbgm.cue.score import SoundChange
from vbgm.cue.sheet import Rest
from vbgm.music.notes import Control
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import Room, genres, style_of
from vbgm.support.progress import no_progress


def played(*arguments, **options):
    return render(plan_of(cue_for(*arguments, **options)))


def lufs(sound):
    return pyloudnorm.Meter(RATE).integrated_loudness(sound.T)


@pytest.fixture(scope="module")
def plain():
    return played(band(8), 8)


@pytest.mark.parametrize("genre", genres())
def test_each_genre_is_at_minus_16_lufs_and_its_calm_passages_are_clearly_softer(genre):
    sound = played(band(6, lambda at: 45 if at < 2 else 100), 6, genre=genre)
    assert lufs(sound) == pytest.approx(-16, abs=0.3)
    assert level_db(sound, 0, 2) < level_db(sound, 2, 4) - 6
    assert 20 * np.log10(np.abs(signal.resample_poly(sound, 4, 1, axis=1)).max()) < -1


@pytest.mark.parametrize("genre", genres())
def test_a_genre_gives_each_part_sounds_that_can_play_it(genre):
    for part, strip in style_of(genre).parts.items():
        assert {SOUNDS[name].playing == "kit" for name in strip.sounds} == {part == "drums"}


def test_ffmpeg_finds_no_true_peak_over_minus_1_in_loud_cymbals(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    hits = [(at / 8, 0.1, (42, 49, 38)[at % 3], 127) for at in range(24)]
    cue = cue_for((track("drums", "acoustic-kit", hits),), 3, gain_db=6)
    write_audio(plan_of(cue), tmp_path / "loud.wav", (), None, no_progress)
    command = ["ffmpeg", "-i", tmp_path / "loud.wav", "-af", "ebur128=peak=true", "-f", "null", "-"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert -2 < float(re.findall(r"Peak: +(\S+) dBFS", report)[-1]) < -1


def test_stems_sum_to_the_mix_which_is_the_same_without_them(plain, tmp_path):
    plan = plan_of(cue_for((*band(8), track("lead", "flute", [])), 8))
    stems = [tmp_path / f"{name}.wav" for name in plan.stems]
    write_audio(plan, tmp_path / "mix.wav", stems, None, no_progress)
    mix, parts = read_sound(tmp_path / "mix.wav"), list(map(read_sound, stems))
    assert np.abs(sum(parts) - mix).max() < 3 / 32768
    assert np.abs(mix - plain).max() < 1e-3
    assert [part.any() for part in parts] == [True, True, True, False]


def test_where_blocks_end_makes_no_difference(plain, monkeypatch):
    monkeypatch.setattr(passages, "BLOCK_SAMPLES", filters.FRAME_SAMPLES)
    assert np.abs(played(band(8), 8) - plain).max() < 1e-4


def test_an_equaliser_has_its_curve_across_the_edges_of_frames():
    seconds = np.arange(3 * filters.FRAME_SAMPLES) / RATE
    tone = filters.equaliser_spectrum(100, ((1000, 0), (4000, -12)))
    for hertz, decibels in ((100, -3), (700, 0), (2000, -6), (9000, -12)):
        sine = np.sin(2 * np.pi * hertz * seconds).astype(np.float32)
        out = filters.equalised_sums([sine], tone, np.ones((1, 1), np.float32))[0]
        envelope = np.abs(signal.hilbert(out[4800:76800]))[4800:-4800]
        assert 20 * np.log10([envelope.min(), envelope.max()]) == pytest.approx(decibels, abs=0.3)


def test_a_room_waits_then_decays_as_its_file_says_and_sooner_in_the_treble():
    click = np.zeros(1, np.float32) + 1
    room = room_spectra(Room(decay_seconds=2.0, delay_seconds=0.02, bright_hz=5000))
    response = reverberation(click, room)

    def decay_seconds(low_hz):
        octave = signal.butter(4, (low_hz, 2 * low_hz), "band", fs=RATE, output="sos")
        heard = signal.sosfilt(octave, response)
        return 60 * 0.6 / (level_db(heard, 0.2, 0.4) - level_db(heard, 0.8, 1.0))

    assert level_db(response, 0, 0.019) < level_db(response, 0.02, 0.1) - 40
    assert decay_seconds(400) == pytest.approx(2.0, rel=0.15)
    assert decay_seconds(6000) < 1.3
    assert abs(np.corrcoef(response)[0, 1]) < 0.3


def test_pan_and_width_place_a_sound():
    left, right = render(plan_for("electric-bass", [(0, 0.5, 45, 90)], 1, pan=-0.5))
    assert level_db(left) - level_db(right) == pytest.approx(7.7, abs=0.5)
    left, right = render(plan_for("warm-pad", [(0, 0.5, 60, 90)], 1, width=0))
    assert np.abs(left - right).max() < 1e-5


def test_the_pedal_holds_a_note_until_it_lifts():
    pedal = (Control(0, 64, 127), Control(2 * PULSES_A_SECOND, 64, 0))
    notes = [(0, 0.1, 48, 90), (3.8, 0.1, 48, 90)]
    held, dry = (
        played((track("piano", "grand-piano", notes, controls=controls),), 4)
        for controls in (pedal, ())
    )

    def fall_db(sound, seconds):
        return level_db(sound, 0, 0.1) - level_db(sound, seconds, seconds + 0.2)

    assert fall_db(held, 1.7) < 25 < 40 < min(fall_db(dry, 1.7), fall_db(held, 3.5))


@given(
    st.lists(st.tuples(st.floats(0, 9), st.floats(0.01, 3), st.integers(60, 62)), max_size=12),
    st.lists(st.tuples(st.floats(0, 9), st.sampled_from([0, 127])), max_size=6),
)
def test_a_pedalled_key_never_sounds_twice_at_once_or_past_the_end(notes, pedal):
    held = pedalled([PlayedNote(*note, 80) for note in notes], sorted(pedal), 10)
    assert {(n.onset_seconds, n.pitch) for n in held} == {(at, pitch) for at, _, pitch in notes}
    free = {}
    for onset, seconds, pitch, _ in held:
        assert free.get(pitch, 0) - 1e-9 <= onset < onset + seconds <= 10 + 1e-9
        free[pitch] = onset + seconds


def test_expression_follows_general_midis_curve_without_a_click():
    steady, stepped = (
        render(plan_for("organ", [(0, 2, 57, 90)], 2, expression=expression))
        for expression in ((), ((1.0, 64),))
    )

    def gain_db(start, end):
        return level_db(stepped, start, end) - level_db(steady, start, end)

    assert gain_db(1.05, 1.5) - gain_db(0.3, 0.9) == pytest.approx(-11.9, abs=0.2)
    glide = [gain_db(at, at + 0.005) for at in np.arange(0.9, 1.05, 0.005)]
    assert np.abs(np.diff(glide)).max() < 2.5


def test_a_scene_of_another_genre_has_its_own_sounds_and_room():
    notes = [(at, 0.4, 60, 80) for at in (0, 1, 1.99, 3)]
    change = (SoundChange(2 * PULSES_A_SECOND, "harp"),)
    piano = track("piano", "grand-piano", notes, sound_changes=change)
    plan = plan_of(cue_for((piano,), 4, scenes=[(0, 2, {}), (2, 4, {"genre": "ambient"})]))
    assert [(c.sound, c.mix, len(c.notes)) for c in plan.channels] == [
        ("grand-piano", style_of("pop").mix, 2),
        ("harp", style_of("ambient").mix, 2),
    ]


def test_a_pad_that_is_left_alone_comes_forward_and_goes_back_under_the_band():
    pad = [(at, 1.95, pitch, 85) for at in range(0, 8, 2) for pitch in (60, 64, 67)]
    late = [
        replace(t, notes=tuple(n for n in t.notes if n.onset_pulses >= 4 * PULSES_A_SECOND))
        for t in band(8)
    ]
    plan = plan_of(cue_for((*late, track("strings", "warm-pad", pad)), 8))
    with rendering(plan, stems=True) as sound:
        stems = np.concatenate(list(sound.blocks), axis=2)
    alone, under = (level_db(stems[plan.stems.index("strings")], at, at + 1) for at in (2.8, 4.8))
    assert alone > under + 5
    assert 1 < level_db(stems.sum(axis=0), 4.8, 5.8) - alone < 6


@pytest.mark.parametrize("gain_db", [-40, -6, 3])
def test_a_scenes_gain_leaves_the_rest_of_the_cue_as_it_was(plain, gain_db):
    sound = played(band(8), 8, scenes=[(0, 2, {}), (2, 4, {"gain_db": gain_db}), (4, 8, {})])
    for start, end, change_db in ((0, 1.9, 0), (2, 3.9, gain_db), (4, 8, 0)):
        moved = level_db(sound, start, end) - level_db(plain, start, end)
        assert moved == pytest.approx(change_db, abs=1 if change_db > 0 else 0.1)


def test_a_silent_scene_is_silent_and_the_music_comes_back_as_it_first_began():
    tracks = band(8)
    sound = played(
        tracks, 8, genre="ambient", scenes=[(0, 3, {}), (3, 4, {"silent": True}), (4, 8, {})]
    )
    assert not sound[:, 3 * RATE : 4 * RATE].any()
    assert level_db(sound, 2.98, 3) < -70 < -30 < level_db(sound, 2.5, 2.7)
    assert level_db(sound, 4, 4.1) == pytest.approx(level_db(sound, 0, 0.1), abs=1.5)


def test_nothing_from_before_a_stop_comes_back_after_it():
    crash = track("drums", "acoustic-kit", [(1, 0.1, 49, 120), (3, 0.1, 36, 90)])
    sound = played((crash,), 4, rests=[Rest(1, 2)])
    assert level_db(sound, 1, 1.2) > -30
    assert level_db(sound, 1.7, 3) < -120


def test_a_cue_has_died_away_by_its_last_frame_and_an_empty_one_is_silence(plain):
    assert level_db(plain, 8 - 1 / 30) < -60
    assert not played((track("lead", "flute", []),), 1).any()


@pytest.mark.parametrize("seconds", [1.0, 3.9987])
def test_a_loop_has_no_seam_though_its_room_compressor_and_limiter_are_at_work(seconds):
    notes = [(0, 0.3, 45, 127), (seconds - 0.3, 0.3, 52, 127), (seconds - 0.03, 0.03, 40, 127)]
    cue = cue_for((track("piano", "sub-bass", notes),), seconds, genre="ambient", loop=True)
    sound = render(replace(plan_of(cue), gain_db=8))
    joined = np.hstack([sound[:, -2400:], sound[:, :2400]])
    bends = np.abs(np.diff(joined, 2)).max(axis=0)
    assert level_db(sound, 0, 0.002) > -35
    assert bends[2397:2401].max() < 2 * np.quantile(bends, 0.99)


def test_a_repeated_note_is_never_the_take_before_it_and_later_notes_do_not_depend_on_it():
    notes = [PlayedNote(at / 4, 0.2, pitch, 90) for at in range(40) for pitch in (48, 55)]
    later = PlayedNote(12.0, 0.2, 48, 90)
    *variants, last = variants_of([*notes, later])
    for takes in (2, 3):
        assert (np.diff(np.reshape(variants, (-1, 2)) % takes, axis=0) != 0).all()
    assert [last] == list(variants_of([later]))


def test_the_sounds_command_lists_every_sound(capsys):
    assert main(["sounds"]) == 0
    assert set(capsys.readouterr().out.split()) >= SOUNDS.keys()
