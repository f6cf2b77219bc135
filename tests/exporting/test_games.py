import json
import struct
from dataclasses import replace
from itertools import pairwise

import av
import numpy as np
import pyloudnorm
import pytest
import soundfile

from desk import band, cue_for, track
from listening import RATE, level_db, read_sound
from vbgm import InputError, pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.exporting.layers import LAYERS, layer_plans
from vbgm.exporting.pieces import PIECES
from vbgm.job import Job


def export(cue, folder, *formats):
    (take,) = pipeline.run(Job(cue=cue, formats=formats), folder)
    return take.files


def wav_chunks(path):
    content, chunks, at = path.read_bytes(), {}, 12
    assert struct.unpack_from("<I", content, 4) == (len(content) - 8,)
    while at < len(content):
        name, size = struct.unpack_from("<4sI", content, at)
        chunks[name], at = content[at + 8 : at + 8 + size], at + 8 + size
    return chunks


def tags(path):
    with av.open(path) as file:
        return file.metadata | file.streams.audio[0].metadata


@pytest.mark.parametrize("samples", [48_001, 130_003])
def test_ogg_and_flac_are_the_wav_to_the_sample(samples, tmp_path):
    files = export(cue_for(band(3), samples / RATE), tmp_path, "wav", "ogg", "flac")
    wav, ogg, flac = (read_sound(files[suffix]) for suffix in (".wav", ".ogg", ".flac"))
    assert wav.shape == ogg.shape == (2, samples)
    assert np.array_equal(wav, flac)
    assert level_db(ogg - wav) < level_db(wav) - 18
    about = soundfile.info(files[".ogg"])
    assert (about.subtype, about.frames) == ("VORBIS", samples)
    assert b"smpl" not in wav_chunks(files[".wav"])
    assert "LOOPSTART" not in tags(files[".ogg"])


def test_a_loop_carries_its_loop_points_in_every_format(tmp_path):
    cue = replace(cue_for(band(4), 4, loop=True, start_seconds=2), rhythm=Analysis(5.0))
    files = export(cue, tmp_path, "wav", "ogg", "flac", "stems")
    for suffix in (".wav", ".stem-bass.wav"):
        fields = struct.unpack("<15I", wav_chunks(files[suffix])[b"smpl"])
        assert (fields[7], *fields[10:13]) == (1, 0, 2 * RATE, 4 * RATE - 1)
    for suffix in (".ogg", ".flac"):
        assert tags(files[suffix]).items() >= {("LOOPSTART", "96000"), ("LOOPLENGTH", "96000")}


@pytest.fixture(scope="module", params=[{"genre": "pop"}, {"model": "nes"}], ids=["band", "nes"])
def game(request, tmp_path_factory):
    job = Job(Brief(seed=1, **request.param), Analysis(8.0), formats=("layers",))
    (take,) = pipeline.run(job, tmp_path_factory.mktemp("game"))
    return take.files, [read_sound(take.files[f".layer-{name}.wav"]) for name in LAYERS]


def test_layers_are_of_one_length_and_rise_from_calm_to_intense(game):
    _, layers = game
    assert {layer.shape for layer in layers} == {(2, 8 * RATE)}
    levels = [pyloudnorm.Meter(RATE).integrated_loudness(layer.T) for layer in layers]
    assert levels == pytest.approx([-23, -19.5, -16], abs=0.5)
    assert min(level_db(layers[0], at, at + 2) for at in range(0, 8, 2)) > -40


def test_layers_are_in_phase_so_that_a_crossfade_does_not_dip(game):
    for softer, louder in pairwise(game[1]):
        for at in range(0, 8 * RATE, 2 * RATE):
            soft, loud = (layer[:, at : at + 2 * RATE] for layer in (softer, louder))
            # Between unrelated sounds, the middle of the fade would be 0.9 dB under the softer.
            assert level_db((soft + loud) / 2) > min(level_db(soft), level_db(loud)) - 0.3


def test_the_json_describes_the_loop_and_names_files_that_exist(game):
    files, _ = game
    about = json.loads(files[".layers.json"].read_text())
    assert (about["loop_start_samples"], about["loop_end_samples"]) == (0, 8 * RATE)
    assert about["metre"] == "4/4"
    assert about["bars"] * 240 / about["tempo_bpm"] == pytest.approx(8, abs=1e-3)
    assert {*about["layers"].values(), *(about[name] for name in PIECES["layers"])} < files.keys()


@pytest.mark.parametrize("name", ["stinger", "win", "lose", "outro"])
def test_a_piece_that_a_game_triggers_sounds_at_once_and_dies_away(game, name):
    sound = read_sound(game[0][f".{name}.wav"])
    assert level_db(sound, 0, 0.05) > level_db(sound, 0, 1) - 6
    assert level_db(sound, 0, 1) > -25 > -60 > level_db(sound[:, -500:])
    # It starts with its own attack, and not in the middle of a sound.
    assert abs(sound[:, 0]).max() < abs(sound[:, : RATE // 20]).max() / 3


def test_the_stinger_is_loudest_in_its_first_fifty_milliseconds(game):
    sound = read_sound(game[0][".stinger.wav"])
    first, *later = (level_db(sound, at / 20, (at + 1) / 20) for at in range(40))
    assert first > max(later) - 1.5


def test_the_intro_is_whole_bars_that_end_as_the_calm_layer_does(game):
    files, (calm, *_) = game
    intro = read_sound(files[".intro.wav"])
    bar_seconds = json.loads(files[".layers.json"].read_text())["bar_seconds"][1]
    assert intro.shape[1] / RATE / bar_seconds == pytest.approx(4, abs=1e-3)
    assert intro[:, -20:] == pytest.approx(calm[:, -20:], abs=0.002)
    assert level_db(intro[:, -RATE // 2 :]) > level_db(calm[:, -RATE // 2 :]) - 6
    assert b"smpl" not in wav_chunks(files[".intro.wav"])


def test_the_pieces_have_the_loops_tonic_and_sounds_and_a_loss_is_minor():
    cue = pipeline.score(Analysis(8.0), Brief(genre="jazz", key="Ebm", loop=True, seed=3))
    pieces = pipeline.score_pieces(cue, ["layers"])
    keys = {name: piece.sheet.key.symbol for name, piece in pieces.items()}
    assert keys == dict.fromkeys(pieces, "Ebm") | {"win": "Eb"}
    for piece in pieces.values():
        assert {t.sound for t in piece.score.tracks} <= {t.sound for t in cue.score.tracks}


def test_where_the_calm_layers_parts_rest_another_stands_in():
    lead = track("lead", "flute", [(at, 1, 72, 80) for at in (0, 2, 4)])
    _, calm = next(layer_plans(cue_for((*band(4), lead), 6, loop=True)))
    onsets = {c.stem: [note.onset_seconds for note in c.notes] for c in calm.channels}
    assert (onsets["drums"], onsets["lead"], len(onsets["piano"])) == ([], [4], 12)


def test_layers_of_a_cue_that_is_no_loop_are_refused(tmp_path):
    with pytest.raises(InputError, match="needs a loop"):
        export(cue_for(band(2), 2), tmp_path, "layers")
