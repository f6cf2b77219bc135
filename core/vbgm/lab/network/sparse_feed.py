"""A layer's feed-forward network, compiled for a CPU to visit only the units that are active.

In the trained band a ReLU lets about one unit in six through, and the others add nothing to the
output or to any gradient. So five of the six matrix products need only that share of their work.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vbgm.lab.network.network import feed_forward

Array = NDArray[Any]

# This many tokens' vectors stay in the second-level cache while every unit visits them.
_TILE_TOKENS = 128
# With more of its units active than this, as in a new network, whole products measured faster.
MAX_ACTIVE_SHARE, _PROBED_EVERY = 0.3, 64

_compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    fastmath=True, error_model="numpy"
)


@_compiled
def _active(inner: Array, first: int, tokens: Array) -> int:
    """Put in `tokens` those of a tile on which a unit is active, and return their number."""
    count = 0
    for token in range(first, min(first + _TILE_TOKENS, len(inner))):
        tokens[count] = token
        count += inner[token] > 0
    return count


@_compiled
def _forward(inner: Array, contract: Array, output: Array) -> None:
    tokens = np.empty(_TILE_TOKENS, np.uint64)
    for first in range(0, len(output), _TILE_TOKENS):
        for unit in range(len(inner)):
            for at in range(_active(inner[unit], first, tokens)):
                token = tokens[at]
                value = inner[unit, token]
                for i in range(output.shape[1]):
                    output[token, i] += value * contract[unit, i]


@_compiled
def _backward(inner: Array, incoming: Array, *arrays: Array) -> None:
    normed, expand, contract, normed_grad, expand_grad, contract_grad = arrays
    tokens, width = np.empty(_TILE_TOKENS, np.uint64), normed.shape[1]
    for first in range(0, len(normed), _TILE_TOKENS):
        for unit in range(len(inner)):
            for at in range(_active(inner[unit], first, tokens)):
                token = tokens[at]
                value, pull = inner[unit, token], np.float32(0)
                for i in range(width):
                    pull += incoming[token, i] * contract[unit, i]
                    contract_grad[unit, i] += value * incoming[token, i]
                for i in range(width):
                    expand_grad[unit, i] += pull * normed[token, i]
                for i in range(width):
                    normed_grad[token, i] += pull * expand[unit, i]


def _arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.detach().numpy() for tensor in tensors]


class _SparseFeed(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, normed: Tensor, expand: Tensor, contract: Tensor) -> Tensor:
        inner, output = expand @ normed.T, torch.zeros_like(normed)
        _forward(*_arrays(inner, contract, output))
        context.save_for_backward(inner, normed, expand, contract)
        return output

    @staticmethod
    def backward(context: Any, incoming: Tensor) -> tuple[Tensor, ...]:
        inner, *inputs = context.saved_tensors
        gradients = tuple(map(torch.zeros_like, inputs))
        _backward(*_arrays(inner, incoming.contiguous(), *inputs, *gradients))
        return gradients


def feed_sparse(normed: Tensor, expand: nn.Linear, contract: nn.Linear) -> Tensor:
    """A `network.Feed`, for float32 tensors on the CPU."""
    tokens = normed.flatten(0, -2)
    if (expand(tokens[::_PROBED_EVERY]) > 0).float().mean() > MAX_ACTIVE_SHARE:
        return feed_forward(normed, expand, contract)
    tensors = (each.contiguous() for each in (tokens, expand.weight, contract.weight.T))
    fed: Tensor = _SparseFeed.apply(*tensors)  # type: ignore[no-untyped-call]
    return fed.view_as(normed)
