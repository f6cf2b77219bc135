"""Files that release 0.1.0 wrote: a very small model with its weights."""

from pathlib import Path

import vbgm
from vbgm.cli.main import main
from vbgm.lab.training.checkpoints import load_weights

STORED = Path(__file__).parent / "format1"


def test_a_released_model_scores():
    cue = vbgm.score(duration=4, model=str(STORED), genre="pop", seed=0)
    assert all(track.notes for track in cue.score.tracks)


def test_training_goes_on_from_released_weights(song_folder, tmp_path):
    weights = ["--from", str(STORED / "weights.safetensors"), "--tokens", "5120"]
    assert main(["train", str(song_folder), "--preset", "tiny", *weights, "-o", str(tmp_path)]) == 0
    assert load_weights(tmp_path / "weights.safetensors").tokens_seen == 5120
