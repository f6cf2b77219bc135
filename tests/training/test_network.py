from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from vbgm.models.decoder import Decoder
from vbgm.models.model import load_model
from vbgm.tokens.columns import ATTRIBUTES, COLUMN
from vbgm.tokens.vocabulary import Kind
from vbgm.training.attention import attend, feature_map, load_kernel
from vbgm.training.batches import Sequences
from vbgm.training.checkpoints import Weights, load_weights
from vbgm.training.export import export_model
from vbgm.training.network import MusicTransformer
from vbgm.training.presets import PRESETS, Architecture

ONE_PIECE = torch.zeros(2, 3)


def outputs_and_gradients(attention):
    torch.manual_seed(0)
    inputs = [torch.randn(2, 96, 3, 8, requires_grad=True) for _ in range(3)]
    output = attention(*inputs)
    return [output, *torch.autograd.grad((output * torch.randn(output.shape)).sum(), inputs)]


def ours(log_decay, kernel="torch"):
    return lambda q, k, v: attend(
        feature_map(q),
        feature_map(k),
        v,
        log_decay=log_decay,
        piece=ONE_PIECE,
        kernel=load_kernel(kernel),
    )


def test_attention_matches_fast_transformers_in_outputs_and_gradients():
    pytest.importorskip("fast_transformers", reason="needs the fast-transformers extra")
    from fast_transformers.attention import CausalLinearAttention
    from fast_transformers.masking import LengthMask, TriangularCausalMask

    lengths = LengthMask(torch.tensor([96, 96]))
    theirs = outputs_and_gradients(
        lambda *x: CausalLinearAttention(8)(*x, TriangularCausalMask(96), lengths, lengths)
    )
    torch.testing.assert_close(
        outputs_and_gradients(ours(torch.zeros(3))), theirs, atol=1e-5, rtol=1e-4
    )
    decay = torch.tensor([-0.4, -0.05, 0.0])
    torch.testing.assert_close(
        *(outputs_and_gradients(ours(decay, k)) for k in ("torch", "fast-transformers")),
        atol=1e-5,
        rtol=1e-4,
    )


def test_decayed_attention_matches_its_definition():
    decay, gap = torch.tensor([-0.4, -0.05, 0.0]), torch.arange(96)[:, None] - torch.arange(96)

    def defined(query, key, value):
        scores = torch.einsum("bthd,bshd->bhts", feature_map(query), feature_map(key))
        scores = (scores * (decay[:, None, None] * gap.abs()).exp()).tril()
        return torch.einsum("bhts,bshd->bthd", scores / scores.sum(-1, keepdim=True), value)

    torch.testing.assert_close(
        outputs_and_gradients(ours(decay)), outputs_and_gradients(defined), atol=1e-5, rtol=1e-4
    )


def logits_both_ways(network, model, rows):
    """For each attribute that the network predicts: PyTorch's logits and ONNX Runtime's."""
    with torch.no_grad():
        expected = {
            name: values[0, :-1].numpy() for name, values in network.eval()(rows[None]).items()
        }
    stepped = {name: [] for name in expected}
    for row, following in zip(rows[:-1].tolist(), rows[1:].tolist(), strict=True):
        if row[COLUMN["kind"]] == Kind.GENRE:
            decoder = Decoder.start(model)
        decoder = decoder.after(tuple(row))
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


def test_the_shipped_int8_model_is_the_export_of_the_weights_in_the_repository(corpus, model):
    weights = load_weights(Path(__file__).parents[2] / "weights/band.safetensors")
    assert (weights.tokens_seen, weights.vocabulary) == (model.tokens_seen, model.vocabulary)
    network = MusicTransformer(weights.architecture)
    network.load_state_dict(weights.tensors)
    rows = Sequences(corpus.training, model.vocabulary, tokens=512, seed=0)[0]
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
