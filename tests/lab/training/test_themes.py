from dataclasses import replace

import numpy as np
import torch

import vbgm
from vbgm.cli.main import main
from vbgm.lab.corpus.lead_sheets import training_tunes
from vbgm.lab.training.themes import train_themes
from vbgm.models.model import load_model
from vbgm.models.themes.known_tunes import REFUSED_RUN
from vbgm.models.themes.network import ThemeModel


def test_training_learns_and_goes_on_from_the_file_that_it_wrote(corpus, tmp_path):
    corpus = replace(corpus, training=corpus.training[2:], validation=corpus.training[:2])

    def train(count, start=None):
        path = tmp_path / "themes.npz"
        losses = train_themes(corpus, count, start_from=start, save=lambda model: model.save(path))
        return losses, ThemeModel.load(path)

    untrained, _ = train(64)
    _, saved = train(640)
    later, resumed = train(64, saved)
    assert later.keys() == {"chord", "span", "pitch"}
    assert all(later[name] < 0.8 * untrained[name] for name in later)
    assert resumed.themes_seen == saved.themes_seen + 64


def test_numpy_takes_the_same_step_as_pytorch(model):
    weights, rng = model.themes.weights, np.random.default_rng(0)
    unit = torch.nn.GRUCell(len(weights["tune_feed"]), len(weights["tune_recur"]))
    names = {"ih": "tune_feed", "hh": "tune_recur"}
    unit.load_state_dict(
        {f"weight_{theirs}": torch.tensor(weights[ours].T) for theirs, ours in names.items()}
        | {
            f"bias_{theirs}": torch.tensor(weights[f"{ours}_bias"])
            for theirs, ours in names.items()
        }
    )
    inputs, states = (rng.random((3, n), np.float32) for n in (unit.input_size, unit.hidden_size))
    expected = unit(torch.tensor(inputs), torch.tensor(states)).detach().numpy()
    np.testing.assert_allclose(model.themes.step("tune", states, inputs), expected, atol=1e-4)


def test_a_trained_folder_has_its_own_themes_and_knows_its_tunes(song_folder, corpus, tmp_path):
    options = ["--preset", "tiny", "--tokens", "1024", "--bars", "0", "--new-themes"]
    assert main(["train", str(song_folder), *options, "-o", str(tmp_path)]) == 0
    trained = load_model(str(tmp_path))
    assert trained.themes.themes_seen == 64
    tune = next(training_tunes(corpus.training, corpus.vocabulary.lead))
    assert trained.longest_known_run(tune)[0] == REFUSED_RUN
    assert (
        vbgm.score(duration=20, model=str(tmp_path), seed=0).score.longest_shared_run < REFUSED_RUN
    )
