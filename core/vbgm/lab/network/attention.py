"""Causal linear attention (Katharopoulos et al., 2020), with a decay for each head.

    out[t] = sum over s <= t of decay**(t - s) (q[t] . k[s]) v[s], over the same sum for v = 1

`attend` computes it a chunk at a time for training, and `attend_step` a few tokens at a time for
composing. Queries and keys go through `feature_map` first.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from vbgm.models.tokens.columns import CHUNK_TOKENS
from vbgm.support.errors import InputError

EPSILON = 1e-6

Attention = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Attention over whole sequences, with the first three arguments of `attend`."""
Kernel = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Undecayed causal attention within each chunk, on (batch, chunks, tokens, size) tensors."""


def feature_map(values: Tensor) -> Tensor:
    """The paper's positive feature map."""
    return functional.elu(values) + 1


def torch_kernel(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """The causal product in plain PyTorch."""
    return (query @ key.mT).tril() @ value


def paper_kernel() -> Kernel:
    """The causal product of pytorch-fast-transformers, which the paper used."""
    try:
        from fast_transformers.causal_product import causal_dot_product
    except ImportError as error:
        raise InputError(
            "pytorch-fast-transformers is not installed; see docs/training.md"
        ) from error

    def kernel(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        product: Tensor = causal_dot_product(*(x.float().contiguous() for x in (query, key, value)))
        return product

    return kernel


def attend(
    projected: Tensor, log_decay: Tensor, starts: Tensor, *, kernel: Kernel = torch_kernel
) -> Tensor:
    """Attend over whole sequences. Returns shape (batch, tokens, heads, size).

    Args:
        projected: Queries, keys and values, shape (batch, tokens, 3, heads, size), in whole chunks.
        log_decay: Shape (heads,); 0 gives the paper's attention.
        starts: Shape (batch, tokens). It marks each piece's first token, which must be the first of
            a chunk. Pieces never see each other.
        kernel: What computes the product inside a chunk.
    """
    query, key, value = projected.float().unbind(-3)
    query, key = feature_map(query), feature_map(key)
    piece = starts[:, ::CHUNK_TOKENS].cumsum(dim=1)
    batch, tokens, heads, size = query.shape
    chunks = tokens // CHUNK_TOKENS

    def chunked(values: Tensor) -> Tensor:
        return values.transpose(1, 2).reshape(batch, heads, chunks, CHUNK_TOKENS, -1)

    # decay**(t - s) splits into a factor on the query and one on the key.
    rate = log_decay.view(heads, 1, 1, 1)
    ramp = rate * torch.arange(CHUNK_TOKENS, device=query.device).view(-1, 1)
    query, key, value = chunked(query) * ramp.exp(), chunked(key) * (-ramp).exp(), chunked(value)

    order = torch.arange(chunks, device=query.device)
    gap = order.view(-1, 1) - order
    visible = (gap > 0) & (piece[:, None, :, None] == piece[:, None, None, :])
    carry = (rate[..., 0] * CHUNK_TOKENS * gap.clamp(min=0)).clamp(min=-40).exp() * visible

    memory = (carry @ (key.mT @ value).flatten(3)).unflatten(3, (size, -1))
    within = kernel(query.flatten(0, 1), key.flatten(0, 1), value.flatten(0, 1))
    keys_so_far = key.cumsum(dim=3) + (carry @ key.sum(dim=3)).unsqueeze(3)
    total = (query * keys_so_far).sum(dim=-1, keepdim=True)
    attended: Tensor = (within.view_as(value) + query @ memory) / (total + EPSILON)
    return attended.reshape(batch, heads, tokens, -1).transpose(1, 2)


def attend_step(projected: Tensor, scales: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """Attend from up to a chunk more of one piece. Returns shape (tokens, width), and a new memory.

    `scales` is from `step_scales`. `memory` has shape (heads, size, size + 1); its last column is
    the divisor's. At this size an operation costs its call and little more, so the shapes are those
    that need the fewest.
    """
    heads, size = map(int, memory.shape[:2])
    features, value = projected.view(-1, 3 * heads, size).transpose(0, 1).split([2 * heads, heads])
    query, key = (feature_map(features) * scales).split([heads, heads])
    key, value = key.transpose(1, 2), functional.pad(value, (0, 1), value=1.0)
    attended, total = ((query @ key).tril() @ value + query @ memory).split([size, 1], dim=-1)
    memory = (memory + key @ value) * scales[:heads, -1:]
    return (attended / (total + EPSILON)).transpose(0, 1).reshape(-1, heads * size), memory


def step_scales(log_decay: Tensor, tokens: int) -> Tensor:
    """The decay's factors on each head's queries, then on its keys; shape (2 heads, tokens, 1)."""
    ramp = torch.cat([log_decay, -log_decay]).view(-1, 1) * torch.arange(1, CHUNK_TOKENS + 1)
    return ramp.exp().unsqueeze(-1)[:, :tokens]
