"""The attention of `vbgm.lab.network.attention`, compiled for a CPU as one loop over tokens.

In PyTorch the chunked form spends most of a CPU's time moving small matrices about. Here a head's
memory stays in the first-level cache, and the feature map, the decay and the division are fused.
The gradients are those of Katharopoulos et al. (2020), equations 13 to 15.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from vbgm.lab.network.attention import EPSILON

Array = NDArray[Any]
_QUERY, _KEY, _VALUE = range(3)
_ZERO, _ONE, _EPSILON = np.float32(0), np.float32(1), np.float32(EPSILON)

_compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    fastmath=True, error_model="numpy", forceinline=True
)


@_compiled
def _zeros(count: int) -> Array:
    return np.zeros(count, np.float32)


@_compiled
def _feature(value: np.float32) -> Any:
    """The feature map. A call to `exp` would keep the loop from using vector instructions."""
    small = max(value, np.float32(-32)) * np.float32(1 / 32)
    power = _ONE
    for order in range(6, 0, -1):
        power = _ONE + power * small * np.float32(1 / order)
    for _ in range(5):
        power *= power
    return value + _ONE if value > 0 else power


@cache
def _loops(size: int, bfloat16: bool) -> tuple[Callable[..., None], Callable[..., None]]:
    """The forward and backward loops. They see a bfloat16 as the top half of a float32's bits."""

    @_compiled
    def read(stored: Any) -> Any:
        return np.uint32(np.uint32(stored) << 16).view(np.float32) if bfloat16 else stored

    @_compiled
    def written(value: Any) -> Any:
        return (np.float32(value).view(np.uint32) + 0x8000) >> 16 if bfloat16 else value

    @_compiled
    def advance(
        memory: Array, keep: Any, left: Array, right: Array, probe: Array, out: Array
    ) -> None:
        """Decay `memory`, add the outer product of `left` and `right`, and read it with `probe`."""
        for j in range(size):
            out[j] = 0
        for i in range(size):
            factor, weight = left[i], probe[i]
            for j in range(size):
                cell = memory[i * size + j] * keep + factor * right[j]
                memory[i * size + j] = cell
                out[j] += weight * cell

    @_compiled
    def forward(projected: Array, keeps: Array, output: Array, totals: Array) -> None:
        query, key, value, out = _zeros(size), _zeros(size), _zeros(size), _zeros(size)
        for head in range(projected.shape[2]):
            memory, keys = _zeros(size * size), _zeros(size)
            for token in range(len(projected)):
                keep, total = keeps[token, head], _EPSILON
                for i in range(size):
                    query[i] = _feature(read(projected[token, _QUERY, head, i]))
                    key[i] = _feature(read(projected[token, _KEY, head, i]))
                    value[i] = read(projected[token, _VALUE, head, i])
                for i in range(size):
                    keys[i] = keys[i] * keep + key[i]
                    total += query[i] * keys[i]
                advance(memory, keep, key, value, query, out)
                totals[token, head] = total
                for i in range(size):
                    output[token, head, i] = written(out[i] / total)

    @_compiled
    def backward(
        projected: Array, keeps: Array, output: Array, totals: Array, incoming: Array, grad: Array
    ) -> None:
        query, key, value, out = _zeros(size), _zeros(size), _zeros(size), _zeros(size)
        pull, total_pulls = _zeros(size), _zeros(len(projected))
        for head in range(projected.shape[2]):
            memory, keys = _zeros(size * size), _zeros(size)
            for token in range(len(projected)):
                keep, total, total_pull = keeps[token, head], totals[token, head], _ZERO
                for i in range(size):
                    query[i] = _feature(read(projected[token, _QUERY, head, i]))
                    key[i] = _feature(read(projected[token, _KEY, head, i]))
                    value[i] = read(projected[token, _VALUE, head, i])
                for i in range(size):
                    pull[i] = read(incoming[token, head, i]) / total
                    total_pull -= pull[i] * read(output[token, head, i])
                total_pulls[token] = total_pull
                advance(memory, keep, value, key, pull, out)
                for i in range(size):
                    keys[i] = keys[i] * keep + key[i]
                    out[i] += total_pull * keys[i]
                for i in range(size):
                    grad[token, _QUERY, head, i] = written(out[i] * min(query[i], _ONE))

            memory, flipped, queries = _zeros(size * size), _zeros(size * size), _zeros(size)
            keep = _ZERO
            for token in range(len(projected) - 1, -1, -1):
                total, total_pull = totals[token, head], total_pulls[token]
                for i in range(size):
                    query[i] = _feature(read(projected[token, _QUERY, head, i]))
                    key[i] = _feature(read(projected[token, _KEY, head, i]))
                    value[i] = read(projected[token, _VALUE, head, i])
                    pull[i] = read(incoming[token, head, i]) / total
                advance(memory, keep, query, pull, key, out)
                for i in range(size):
                    grad[token, _VALUE, head, i] = written(out[i])
                advance(flipped, keep, pull, query, value, out)
                for i in range(size):
                    queries[i] = queries[i] * keep + total_pull * query[i]
                    out[i] += queries[i]
                for i in range(size):
                    grad[token, _KEY, head, i] = written(out[i] * min(key[i], _ONE))
                keep = keeps[token, head]

    return forward, backward


def _arrays(*tensors: Tensor) -> list[Array]:
    """Views with the batch run together into one sequence."""
    flat = (tensor.detach().contiguous().flatten(0, 1) for tensor in tensors)
    return [(x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).numpy() for x in flat]


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, projected: Tensor, keeps: Tensor) -> Tensor:
        loop, context.loop = _loops(projected.shape[-1], projected.dtype == torch.bfloat16)
        output = projected.new_empty(projected[:, :, _VALUE].shape)
        totals = keeps.new_empty(keeps.shape)
        loop(*_arrays(projected, keeps, output, totals))
        context.save_for_backward(projected, keeps, output, totals)
        return output

    @staticmethod
    def backward(context: Any, incoming: Tensor) -> tuple[Tensor, None]:
        gradient = incoming.new_empty(context.saved_tensors[0].shape)
        context.loop(*_arrays(*context.saved_tensors, incoming, gradient))
        return gradient, None


def attend_compiled(projected: Tensor, log_decay: Tensor, starts: Tensor) -> Tensor:
    """An `attention.Attention`, for tensors on the CPU."""
    keeps = log_decay.exp() * ~starts.unsqueeze(-1)
    keeps[:, 0] = 0
    attended: Tensor = _Recurrence.apply(projected, keeps)  # type: ignore[no-untyped-call]
    return attended
