from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch

from vbgm.lab.network.network import MusicTransformer, feed_forward
from vbgm.lab.network.presets import PRESETS, Architecture
from vbgm.lab.network.sparse_feed import MAX_ACTIVE_SHARE, feed_sparse
from vbgm.lab.training.batches import Sequences
from vbgm.lab.training.checkpoints import Weights, load_weights
from vbgm.lab.training.export import export_model
from vbgm.models.decoder import Decoder
from vbgm.models.model import load_model
from vbgm.models.tokens.columns import ATTRIBUTES, COLUMN
from vbgm.models.tokens.vocabulary import Kind


def logits_both_ways(network, model, rows):
    """For each attribute that the network predicts: PyTorch's logits and ONNX Runtime's."""
    # Runs of tokens are fed without a look at the logits, as known notes are.
    asked = [index for index in range(len(rows) - 1) if index % 100 < 50 and index % 5 < 2]
    with torch.no_grad():
        expected = {
            name: values[0, asked].numpy() for name, values in network.eval()(rows[None]).items()
        }
    stepped = {name: [] for name in expected}
    for index, (row, following) in enumerate(pairwise(rows.tolist())):
        if row[COLUMN["kind"]] == Kind.GENRE:
            decoder = Decoder(model)
        decoder.feed(tuple(row))
        if index not in asked:
            continue
        for name, values in stepped.items():
            values.append(
                decoder.logits(name, {each: following[COLUMN[each]] for each in ATTRIBUTES})
            )
    return {name: (expected[name], np.array(stepped[name])) for name in expected}


@pytest.mark.parametrize("paper", [False, True])
def test_the_recurrent_export_gives_pytorchs_logits_over_several_pieces(
    paper, corpus, model, tmp_path
):
    torch.manual_seed(0)
    network = MusicTransformer(Architecture(2, 32, 4, 48, paper=paper))
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    export_model(
        Weights(network.shape, corpus.vocabulary, 0, network.state_dict()),
        model.statistics,
        tmp_path,
        int8=False,
    )
    rows = Sequences(corpus.training, corpus.vocabulary, tokens=1024, seed=0)[0]
    assert (rows[:, COLUMN["kind"]] == Kind.GENRE).sum() > 1
    for expected, stepped in logits_both_ways(network, load_model(str(tmp_path)), rows).values():
        np.testing.assert_allclose(stepped, expected, atol=2e-3)


@pytest.mark.parametrize("name", ["band", "nes", "released"])
def test_a_shipped_or_released_model_is_the_export_of_its_weights(name, corpus, nes_corpus):
    root = Path(__file__).parents[3]
    stored = root / "tests/stored/format1"
    model = load_model(str(stored) if name == "released" else name)
    songs = (nes_corpus if name == "nes" else corpus).training
    weights = load_weights(
        stored / "weights.safetensors"
        if name == "released"
        else root / f"weights/{name}.safetensors"
    )
    assert (weights.tokens_seen, weights.vocabulary) == (model.tokens_seen, model.vocabulary)
    network = MusicTransformer(weights.architecture)
    network.load_state_dict(weights.tensors)
    rows = Sequences(songs, model.vocabulary, tokens=512, seed=0)[0]
    for expected, stepped in logits_both_ways(network, model, rows).values():
        first, second = (torch.from_numpy(logits).softmax(-1) for logits in (expected, stepped))
        assert (first - second).abs().sum(-1).mean() / 2 < 0.03


def test_the_paper_preset_has_the_published_shape():
    shape = PRESETS["paper"].architecture
    assert (shape.layers, shape.heads, shape.width, shape.inner_width, shape.dropout) == (
        12,
        8,
        512,
        2048,
        0.1,
    )
    network = MusicTransformer(replace(shape, layers=1))
    assert network.embed.project.in_features == sum((32, 64, 64, 512, 128, 32, 64))
    assert not network.layers[0].log_decay.any()


def test_an_ablated_network_is_blind_to_the_columns_that_it_must_not_see(corpus):
    torch.manual_seed(0)
    rows = Sequences(corpus.training, corpus.vocabulary, tokens=256, seed=0)[0][None]
    changed = rows.clone()
    changed[..., COLUMN["strength"]] = 1
    for unseen in ((), ("strength",)):
        network = MusicTransformer(Architecture(1, 32, 2, 32, paper=True, unseen=unseen))
        assert torch.equal(network(rows)["pitch"], network(changed)["pitch"]) == bool(unseen)
        assert ("strength" in network(rows)) != bool(unseen)


def test_the_sparse_feed_forward_gives_the_whole_products_values_and_gradients():
    torch.manual_seed(0)
    expand, contract = (torch.nn.Linear(*sizes, bias=False) for sizes in ((24, 80), (80, 24)))
    normed, incoming = torch.randn(2, 2, 150, 24)
    # A constant input stands in for the offset that keeps most of a trained layer's units off.
    normed[..., 0], expand.weight.data[:, 0] = 1, -0.6
    assert 0 < (expand(normed) > 0).float().mean() < MAX_ACTIVE_SHARE - 0.1
    inputs = (normed.requires_grad_(), expand.weight, contract.weight)
    whole, sparse = (feed(normed, expand, contract) for feed in (feed_forward, feed_sparse))
    torch.testing.assert_close(
        (sparse, *torch.autograd.grad(sparse, inputs, incoming)),
        (whole, *torch.autograd.grad(whole, inputs, incoming)),
    )
