import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

import vbgm
from processes import free_port
from vbgm.cli.main import main
from vbgm.lab.network.presets import PRESETS
from vbgm.lab.training import batches
from vbgm.lab.training.checkpoints import load_weights
from vbgm.lab.training.loop import Run, Trainer

# Plots are slow to draw, so only the tests of the command make them.
QuietRun = partial(Run, quiet=True)
TINY = replace(PRESETS["tiny"], tokens=8 * 1024)


def checkpoint(folder):
    return torch.load(folder / "checkpoint.pt", weights_only=True)


def test_a_paused_run_resumes_to_exactly_the_weights_of_an_unbroken_one(corpus, tmp_path):
    preset = replace(TINY, architecture=replace(TINY.architecture, dropout=0.1))
    whole = Trainer(corpus, QuietRun(tmp_path / "whole", preset)).train()
    assert (
        Trainer(corpus, QuietRun(tmp_path / "broken", preset, stop_after_tokens=3000))
        .train()
        .tokens_seen
        == 3072
    )
    resumed = Trainer(corpus, QuietRun(tmp_path / "broken", preset)).train()
    torch.testing.assert_close(resumed.tensors, whole.tensors, atol=0, rtol=0)
    assert checkpoint(tmp_path / "broken")["history"] == checkpoint(tmp_path / "whole")["history"]


def test_a_run_of_no_tokens_still_leaves_weights_to_go_on_from(corpus, tmp_path):
    start = Trainer(corpus, QuietRun(tmp_path / "a", replace(TINY, tokens=1024))).train()
    Trainer(corpus, QuietRun(tmp_path / "b", replace(TINY, tokens=0), start_from=start)).train()
    assert load_weights(tmp_path / "b" / "weights.safetensors").tokens_seen == 1024


def test_a_held_out_song_in_no_key_does_not_stop_the_run(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MAX_FAILED_DRAWS", 50)
    song = replace(corpus.validation[0], genre="pop")
    sharp = [replace(t, notes=t.notes + np.int32([0, 0, 1, 0])) for t in song.tracks if t.part]
    held_out = (song, replace(song, genre="rock", tracks=tuple(sharp)))
    trainer = Trainer(
        replace(corpus, validation=held_out), QuietRun(tmp_path, replace(TINY, tokens=1))
    )
    trainer.train()
    assert list(trainer.history[-1].by_genre) == ["pop"]


def test_two_processes_under_torchrun_train_the_same_model_as_one(song_folder, corpus, tmp_path):
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        str(free_port()),
    ]
    train = [
        "-m",
        "vbgm",
        "train",
        song_folder,
        "--labels",
        song_folder / "labels.csv",
        "--preset",
        "tiny",
        "--tokens",
        str(TINY.tokens),
    ]
    subprocess.run(
        [sys.executable, *launch, *train, "-o", tmp_path / "two"], check=True, timeout=600
    )
    alone = Trainer(corpus, QuietRun(tmp_path / "one", TINY))
    alone.train()
    losses = [
        sum(checkpoint(tmp_path / run)["history"][-1]["by_attribute"].values())
        for run in ("one", "two")
    ]
    assert losses[1] == pytest.approx(losses[0], rel=1e-3)
    assert (tmp_path / "two" / "model.json").exists()


def test_train_learns_plots_goes_on_from_weights_and_makes_a_model_that_scores(
    song_folder, tmp_path, capsys
):
    command = [
        "train",
        str(song_folder),
        "--labels",
        str(song_folder / "labels.csv"),
        "--preset",
        "tiny",
    ]
    assert main([*command, "--tokens", "20480", "-o", str(tmp_path / "a")]) == 0
    assert "0 skipped; genres: pop, rock" in capsys.readouterr().out
    losses = [
        sum(point["by_attribute"].values()) for point in checkpoint(tmp_path / "a")["history"]
    ]
    assert losses[-1] < losses[0] / 2
    assert (tmp_path / "a" / "loss.png").stat().st_size > 10_000

    main(
        [
            *command,
            "--tokens",
            "4096",
            "--from",
            str(tmp_path / "a" / "weights.safetensors"),
            "-o",
            str(tmp_path / "b"),
        ]
    )
    assert load_weights(tmp_path / "b" / "weights.safetensors").tokens_seen == 24576
    assert sum(checkpoint(tmp_path / "b")["history"][0]["by_attribute"].values()) < losses[0] / 2
    cue = vbgm.score(duration=6, model=str(tmp_path / "b"), genre="rock", seed=0)
    assert all(track.notes for track in cue.score.tracks)


def test_the_papers_architecture_trains_with_the_papers_kernel_and_scores(corpus, model, tmp_path):
    pytest.importorskip("fast_transformers", reason="needs the fast-transformers extra")
    from vbgm.lab.training.export import export_model

    preset = replace(TINY, architecture=replace(TINY.architecture, paper=True), learning_rate=3e-3)
    trainer = Trainer(corpus, QuietRun(tmp_path, preset, attention="fast-transformers"))
    export_model(trainer.train(), model.statistics, tmp_path)
    assert trainer.history[-1].loss < trainer.history[0].loss
    assert all(
        track.notes
        for track in vbgm.score(duration=4, model=str(tmp_path), genre="pop").score.tracks
    )
