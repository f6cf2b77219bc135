from functools import partial

import pytest
import torch

from vbgm.lab.network.attention import attend, feature_map, paper_kernel
from vbgm.lab.network.recurrence import attend_compiled

DECAY, NO_DECAY = torch.tensor([-0.4, -0.05, 0.0]), torch.zeros(3)
ONE_PIECE = (torch.arange(96) == 0).expand(2, 96)
TWO_PIECES = (torch.arange(96) % 64 == 0).expand(2, 96)


def outputs_and_gradients(attention, *arguments, dtype=torch.float32):
    torch.manual_seed(0)
    projected = (2 * torch.randn(2, 96, 3, 3, 8)).bfloat16().to(dtype).requires_grad_()
    output = attention(projected, *arguments).float()
    (gradient,) = torch.autograd.grad((output * torch.randn(output.shape)).sum(), projected)
    return output, gradient.float()


def assert_same(first, second):
    torch.testing.assert_close(first, second, atol=2e-5, rtol=1e-4)


def defined(projected, log_decay, starts):
    query, key, value = projected.unbind(2)
    gap, piece = torch.arange(96)[:, None] - torch.arange(96), starts[0].cumsum(0)
    scores = torch.einsum("bthd,bshd->bhts", feature_map(query), feature_map(key))
    scores = (scores * (log_decay[:, None, None] * gap.abs()).exp()).tril()
    scores = scores * (piece[:, None] == piece)
    return torch.einsum("bhts,bshd->bthd", scores / scores.sum(-1, keepdim=True), value)


def test_attention_matches_fast_transformers_in_outputs_and_gradients():
    pytest.importorskip("fast_transformers", reason="needs the fast-transformers extra")
    from fast_transformers.attention import CausalLinearAttention
    from fast_transformers.masking import LengthMask, TriangularCausalMask

    def theirs(projected):
        lengths = LengthMask(torch.tensor([96, 96]))
        masks = (TriangularCausalMask(96), lengths, lengths)
        return CausalLinearAttention(8)(*projected.unbind(2), *masks)

    assert_same(outputs_and_gradients(attend, NO_DECAY, ONE_PIECE), outputs_and_gradients(theirs))
    assert_same(
        outputs_and_gradients(attend, DECAY, TWO_PIECES),
        outputs_and_gradients(partial(attend, kernel=paper_kernel()), DECAY, TWO_PIECES),
    )


@pytest.mark.parametrize("attention", [attend, attend_compiled])
def test_decayed_attention_matches_its_definition(attention):
    assert_same(*(outputs_and_gradients(way, DECAY, TWO_PIECES) for way in (attention, defined)))


def test_compiled_attention_in_bfloat16_is_off_by_rounding_alone():
    rounded = outputs_and_gradients(attend_compiled, DECAY, TWO_PIECES, dtype=torch.bfloat16)
    for ours, exact in zip(rounded, outputs_and_gradients(defined, DECAY, TWO_PIECES), strict=True):
        assert (ours - exact).norm() < 0.01 * exact.norm()
