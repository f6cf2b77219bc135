"""Fetching sight's model, from a hub of the tests' own."""

import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import torch
from torch.nn import functional

import vbgm
from hubs import WIDTH, model_file, running_hub, tensors
from processes import free_port, running_server
from vbgm import pipeline
from vbgm.cli.main import main
from vbgm.client import Client
from vbgm.media.file import MediaFile
from vbgm.models.sessions import open_session
from vbgm.vision.sight import installation, recognition, weights

SCORE = ("--formats", "mid", "--seed", "1")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "PIN", model_file()[1])
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.chdir(tmp_path)
    with running_hub() as running:
        own = {"VBGM_DATA": tmp_path / "data", "VBGM_CACHE": tmp_path / "cache"}
        for name, value in (own | {"HF_ENDPOINT": running.address, "no_proxy": "*"}).items():
            monkeypatch.setenv(name, str(value))
        yield running


def installer():
    script = (
        "import sys; from vbgm.cli.main import main; from vbgm.vision.sight import weights;"
        f"from vbgm.vision.sight.weights import *; weights.PIN = {weights.PIN};"
        "sys.exit(main(['install', 'sight']))"
    )
    return subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL)


def kept():
    return [path.name for path in installation.model_folder().glob("*")]


def test_the_first_score_fetches_the_model_once_and_sends_nothing_else(hub, clip, capsys):
    assert main(["score", str(clip), *SCORE]) == 0
    said = capsys.readouterr()
    assert said.err.count("\n") == 1
    assert weights.REPOSITORY in said.err
    assert " MB" in said.err
    assert "\nSeen: " in said.out
    assert main(["score", str(clip), *SCORE]) == 0
    assert not capsys.readouterr().err
    assert [weights.REVISION in path for path, _ in hub.requests] == [True, True]
    sent = {name for _, headers in hub.requests for name in headers}
    assert sent == {"Accept-Encoding", "Connection", "Host", "Range", "User-Agent"}


@pytest.mark.parametrize(
    "options",
    [("--no-sight",), ("--genre", "pop", "--mood", "sad"), ("--prompt", "melancholy jazz")],
)
def test_a_score_that_needs_no_sight_neither_fetches_nor_looks(hub, clip, options, monkeypatch):
    assert main(["score", str(clip), *SCORE, *options]) == 0
    assert not hub.requests
    installation.install()
    monkeypatch.setattr(recognition, "recognise", None)
    assert main(["score", str(clip), *SCORE, *options]) == 0


def test_a_second_run_does_not_look_again(hub, clip, monkeypatch):
    first = vbgm.score(clip, seed=1)
    monkeypatch.setattr(recognition, "recognise", None)
    assert vbgm.score(clip, seed=2).rhythm.sightings == first.rhythm.sightings != ()


@pytest.mark.parametrize("fault", ["short", "damaged", "missing", "refused", "offline", "silent"])
def test_scoring_goes_on_without_a_model_that_cannot_be_had(hub, clip, fault, monkeypatch, capsys):
    hub.fault = fault
    monkeypatch.setattr(installation, "HURRIED_SECONDS", 0.1 if fault == "silent" else 60)
    if fault == "refused":
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    elif fault == "offline":
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert main(["score", str(clip), *SCORE]) == 0
    said = capsys.readouterr()
    assert "Scored without sight" in said.out
    assert ("Going on without sight" in said.err) == (fault != "offline")
    assert not installation.is_installed()
    assert fault != "offline" or not hub.requests


def test_a_hub_that_did_not_answer_is_not_waited_for_again_until_asked(hub, clip, monkeypatch):
    hub.fault = "silent"
    monkeypatch.setattr(installation, "HURRIED_SECONDS", 0.1)
    vbgm.score(clip)
    hub.fault = ""
    assert not vbgm.score(clip).rhythm.sightings
    assert main(["install", "sight"]) == 0
    assert vbgm.score(clip).rhythm.sightings


@pytest.mark.parametrize(("fault", "cause"), [("short", "cut short"), ("damaged", "damaged")])
def test_a_broken_download_says_why_and_leaves_nothing(hub, fault, cause, capsys):
    hub.fault = fault
    assert main(["install", "sight"]) == 1
    assert cause in capsys.readouterr().err
    assert not kept()


def test_a_download_that_is_killed_leaves_no_model_and_the_next_clears_up(hub):
    hub.fault = "stall"
    process = installer()
    assert hub.stalled.acquire(timeout=120)
    process.kill()
    process.wait()
    assert not installation.is_installed()
    hub.fault = ""
    assert kept() != [installation.install().name] == kept()


def test_two_downloads_at_once_leave_one_whole_model(hub):
    hub.fault = "stall"
    processes = [installer(), installer()]
    assert all(hub.stalled.acquire(timeout=120) for _ in processes)
    hub.go_on.set()
    assert [process.wait() for process in processes] == [0, 0]
    assert kept() == [installation.checked_model().name]


def test_a_model_that_was_damaged_later_is_never_run_and_is_fetched_again(hub, clip):
    model = installation.install()
    model.write_bytes(bytes(model.stat().st_size))
    assert not vbgm.score(clip).rhythm.sightings
    assert vbgm.score(clip).rhythm.sightings


def test_a_folder_and_a_mirror_without_ranges_give_the_same_model(hub, tmp_path, capsys):
    hub.fault = "whole"
    fetched = installation.install()
    fetched.unlink()
    assert main(["install", "sight", "--from", str(tmp_path)]) == 1
    assert "there is no model.safetensors in" in capsys.readouterr().err
    (tmp_path / "model.safetensors").write_bytes(model_file()[0])
    hub.requests.clear()
    assert main(["install", "sight", "--from", str(tmp_path)]) == 0
    assert (kept(), hub.requests) == ([fetched.name], [])


def test_installing_a_host_fetches_the_model_and_a_server_never_does(hub, clip, tmp_path):
    with running_server(tmp_path) as server, closing(Client(server.address)) as client:
        assert not vbgm.score(clip, server=server.address).rhythm.sightings
        assert (client.describe().sight, hub.requests) == (False, [])
        assert main(["install", "reaper", "--to", str(tmp_path / "scripts")]) == 0
        assert client.describe().sight
        seen = pipeline.analyse(MediaFile.at(clip)).sightings
        assert client.analyse(MediaFile.at(clip)).sightings == seen != ()
        assert not client.analyse(MediaFile.at(clip), sight=False).sightings


def test_the_model_is_kept_apart_from_the_cache(monkeypatch):
    monkeypatch.delenv("VBGM_DATA")
    assert not installation.model_folder().is_relative_to(os.environ["VBGM_CACHE"])
    assert sys.platform != "linux" or installation.model_folder().is_relative_to(
        os.environ["XDG_DATA_HOME"]
    )


def test_the_converted_graph_computes_what_pytorch_does(hub):
    own = {name: torch.tensor(values) for name, values in tensors().items()}

    def pair(name):
        return own[f"{name}.weight"], own[f"{name}.bias"]

    def norm(rows, name):
        return functional.layer_norm(rows, (WIDTH,), *pair(name), eps=1e-6)

    def attend(asking, rows, projections, name):
        heads = (
            functional.linear(each, *projection).unflatten(-1, (-1, 64)).transpose(0, 1)
            for each, projection in zip((asking, rows, rows), projections, strict=True)
        )
        joined = functional.scaled_dot_product_attention(*heads).transpose(0, 1).flatten(1)
        return functional.linear(joined, *pair(f"{name}.out_proj"))

    def feed(rows, norm_name, name):
        wide = functional.linear(norm(rows, norm_name), *pair(f"{name}.fc1"))
        wide = functional.gelu(wide, approximate="tanh")
        return rows + functional.linear(wide, *pair(f"{name}.fc2"))

    pixels = np.random.default_rng(1).uniform(-1, 1, (1, 3, 224, 224)).astype(np.float32)
    rows = functional.conv2d(torch.tensor(pixels), *pair("embeddings.patch_embedding"), stride=16)
    rows, layer = rows[0].flatten(1).T, "encoder.layers.0"
    rows += own["embeddings.position_embedding.weight"]
    normed = norm(rows, f"{layer}.layer_norm1")
    projections = [pair(f"{layer}.self_attn.{letter}_proj") for letter in "qkv"]
    rows += attend(normed, normed, projections, f"{layer}.self_attn")
    rows = norm(feed(rows, f"{layer}.layer_norm2", f"{layer}.mlp"), "post_layernorm")
    thirds = (own[f"head.attention.in_proj_{kind}"].chunk(3) for kind in ("weight", "bias"))
    pooled = attend(own["head.probe"][0], rows, zip(*thirds, strict=True), "head.attention")
    (vector,) = open_session(installation.install()).run(None, {"pixels": pixels})
    expected = feed(pooled, "head.layernorm", "head.mlp").numpy().ravel()
    assert np.linalg.norm(vector.ravel() - expected) < 0.05 * np.linalg.norm(expected)
