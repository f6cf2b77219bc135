"""Muon (Jordan et al., 2024) for the layers' matrices, and Adam for everything else.

PyTorch's own Muon always computes in bfloat16, which most CPUs emulate very slowly.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, distributed

from vbgm.lab.network.network import MusicTransformer

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
# The quintic whose repetition pushes every singular value towards 1; Jordan's coefficients.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
# Embeddings are summed by the dozen and each row is seen rarely, so they take larger steps.
EMBEDDING_RATE_FACTOR = 3.0


def orthogonalised(matrix: Tensor) -> Tensor:
    """Roughly the nearest matrix whose singular values are all 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix.float()


class Muon(torch.optim.Optimizer):
    """Momentum whose update is orthogonalised, scaled so that Adam's learning rates suit it."""

    def __init__(self, matrices: Iterable[Tensor], learning_rate: float) -> None:
        super().__init__(matrices, {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Update every matrix. Processes share out the work of orthogonalising."""
        group = self.param_groups[0]
        shared = distributed.is_initialized()
        rank, processes = (
            (distributed.get_rank(), distributed.get_world_size()) if shared else (0, 1)
        )
        matrices = sorted(group["params"], key=torch.numel)
        updates = []
        for index, matrix in enumerate(matrices):
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = matrix.grad.lerp(momentum, MOMENTUM)
            updates.append(orthogonalised(update) if index % processes == rank else update)
        for index, (matrix, update) in enumerate(zip(matrices, updates, strict=True)):
            agreed = update.contiguous()
            if shared:
                distributed.broadcast(agreed, index % processes)
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.add_(agreed, alpha=-0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def make_optimisers(network: MusicTransformer, rate: float) -> list[torch.optim.Optimizer]:
    """The optimisers that together cover the network. The paper's preset uses Adam alone."""
    if network.shape.paper:
        return [torch.optim.Adam(network.parameters(), rate)]
    matrices = [weight for weight in network.layers.parameters() if weight.dim() == 2]
    embeddings = list(network.embed.parameters())
    taken = {*matrices, *embeddings}
    groups: list[dict[str, Any]] = [
        {"params": embeddings, "lr": rate * EMBEDDING_RATE_FACTOR},
        {"params": [weight for weight in network.parameters() if weight not in taken]},
    ]
    adam = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    return [Muon(matrices, rate), adam]
