import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from chiptunes import piece_voices, write_nesmdb
from vbgm.cli.main import main
from vbgm.lab.corpus.chiptunes import struck_notes
from vbgm.lab.corpus.corpus import read_songs
from vbgm.lab.corpus.crops import draw_crop
from vbgm.lab.corpus.nesmdb import read_nesmdb
from vbgm.lab.corpus.song import ONSET, PITCH, UnusableSongError
from vbgm.models.tokens.vocabulary import NES


def read(folder, voices):
    path = write_nesmdb(folder / "007_Game_00_01Tune.mid", voices)
    return read_songs(path, path.name, NES)[0]


@given(st.floats(5.4, 10.5), st.integers(0, 200), st.integers(0, 20))
def test_tempo_and_bar_lines_are_recovered_from_frames_alone(
    tmp_path_factory, frames_per_tick, first_frame, seed
):
    voices = piece_voices(seed, frames_per_tick=frames_per_tick, first_frame=first_frame)
    song = read(tmp_path_factory.mktemp("piece"), voices)
    assert song.tempo_bpm == pytest.approx(900 / frames_per_tick, rel=0.002)
    noise, bass, *_ = song.tracks
    assert bass.notes[:, ONSET].tolist() == list(range(0, 12 * 16, 8))
    assert noise.notes[:4, PITCH].tolist() == [36, 38, 36, 38]
    assert song.group == "007"


def test_an_upbeat_is_not_taken_for_the_downbeat(tmp_path):
    voices = piece_voices(1, first_frame=100)
    voices["p1"].insert(0, (100 - 3 * 7, 13, 76, 10))
    assert read(tmp_path, voices).tracks[1].notes[0, ONSET] == 16


def test_the_higher_and_louder_pulse_becomes_p1(tmp_path):
    voices = piece_voices(0)
    swapped = voices | {"p1": voices["p2"], "p2": voices["p1"]}
    for ours, theirs in zip(*(read(tmp_path, v).tracks for v in (voices, swapped)), strict=True):
        assert np.array_equal(ours.notes, theirs.notes)


def test_jingles_free_playing_and_waltzes_are_dropped_with_their_reason(tmp_path):
    gaps = np.random.default_rng(0).uniform(9, 40, 80)
    waltz = {
        "tr": [(84 * bar, 26, 45 + 7 * (bar % 2), 1) for bar in range(16)],
        "p1": [(84 * bar + 28 * beat, 9, 69, 9) for bar in range(16) for beat in (1, 2)],
    }
    for voices, reason in (
        (piece_voices(0, bars=4), "8 s or shorter"),
        ({"p1": [(frame, 8, 70, 9) for frame in gaps.cumsum()]}, "no steady pulse"),
        (waltz, "not in 4/4"),
        ({"piano": [(0, 999, 60, 9)]}, "not NES-MDB"),
    ):
        with pytest.raises(UnusableSongError, match=reason):
            read(tmp_path, voices)


def test_glitches_and_slides_are_no_notes_and_a_new_attack_is_one(tmp_path):
    notes = [(0, 0.002, 99, 9), (0.002, 20, 60, 9), (30, 1, 62, 9), (31, 1, 63, 9), (32, 28, 64, 9)]
    volumes = [("p1", 36, 11, 4), ("p1", 45, 11, 9)]
    log = read_nesmdb(write_nesmdb(tmp_path / "a.mid", {"p1": notes}, volumes))["p1"]
    struck = struck_notes(log, noise=False)
    assert struck[:, PITCH].tolist() == [60, 64, 64]
    assert struck[:, ONSET] * 60 == pytest.approx([0, 30, 45], abs=0.01)


def test_crops_come_at_three_tempos(nes_corpus):
    song, rng = nes_corpus.training[0], np.random.default_rng(0)
    crops = filter(None, (draw_crop(song, nes_corpus.vocabulary, rng) for _ in range(40)))
    assert {round(crop.style.tempo_bpm / song.tempo_bpm, 2) for crop in crops} == {0.9, 1.0, 1.1}


def test_no_game_is_on_both_sides_of_the_split(nes_corpus):
    games = [{song.group for song in side} for side in (nes_corpus.training, nes_corpus.validation)]
    assert all(games)
    assert games[0].isdisjoint(games[1])


def test_the_nes_preset_trains_a_model_of_four_voices(game_folder, tmp_path):
    labels = ["--labels", str(game_folder / "labels.csv")]
    options = ["--preset", "nes", "--tokens", "2048", "--batch", "1", "-o", str(tmp_path)]
    assert main(["train", str(game_folder), *labels, *options]) == 0
    cue = vbgm.score(duration=4, model=str(tmp_path), genre="racing", seed=0)
    assert cue.sheet.instruments == ("no", "tr", "p2", "p1")
