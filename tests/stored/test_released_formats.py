"""Files that releases 0.1.0 and 0.3.0 wrote: very small models with their weights."""

import gzip
from pathlib import Path

import pytest
import torch

import vbgm
from vbgm.cli.main import main
from vbgm.lab.training.checkpoints import load_weights

STORED = Path(__file__).parent / "format1"
in_each_format = pytest.mark.parametrize("folder", [STORED, STORED.with_name("format2")])


@in_each_format
def test_a_released_model_scores(folder):
    cue = vbgm.score(duration=4, model=str(folder), genre="pop", seed=0)
    assert all(track.notes for track in cue.score.tracks)


@in_each_format
def test_training_goes_on_from_released_weights(folder, song_folder, tmp_path):
    weights = ["--from", str(folder / "weights.safetensors"), "--tokens", "1024"]
    assert main(["train", str(song_folder), "--preset", "tiny", *weights, "-o", str(tmp_path)]) == 0
    assert load_weights(tmp_path / "weights.safetensors").tokens_seen == 5120


def test_a_run_that_release_0_2_paused_resumes(song_folder, tmp_path):
    stored = gzip.decompress((STORED / "checkpoint.pt.gz").read_bytes())
    (tmp_path / "checkpoint.pt").write_bytes(stored)
    before = torch.load(tmp_path / "checkpoint.pt", weights_only=True)["network"]
    weights = ["--from", str(STORED / "weights.safetensors"), "--tokens", "2048", "--bars", "0"]
    assert main(["train", str(song_folder), "--preset", "tiny", *weights, "-o", str(tmp_path)]) == 0
    after = load_weights(tmp_path / "weights.safetensors")
    assert after.tokens_seen == 6144
    for name, tensor in before.items():
        torch.testing.assert_close(after.tensors[name][: len(tensor)], tensor, atol=0.06, rtol=0)
