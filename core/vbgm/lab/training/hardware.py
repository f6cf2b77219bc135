"""The fastest way to compute on the device at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch

from vbgm.lab.network.attention import Attention, attend, paper_kernel
from vbgm.lab.network.network import Feed, feed_forward
from vbgm.lab.network.recurrence import attend_compiled
from vbgm.lab.network.sparse_feed import feed_sparse


def choose_attention(name: str | None, device: torch.device) -> Attention:
    """The way of computing attention that `name` stands for. All give the same result."""
    if name == "fast-transformers":
        return partial(attend, kernel=paper_kernel())
    return attend if name == "torch" or device.type != "cpu" else attend_compiled


def choose_feed(device: torch.device) -> Feed:
    """Whole matrix products where there is bfloat16, and otherwise only the active units'."""
    return feed_forward if _has_bfloat16(device) else feed_sparse


@contextmanager
def without_denormals() -> Iterator[None]:
    """Decayed memories reach denormal floats, which CPUs compute many times more slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware does; emulating it is far slower than float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def _has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
