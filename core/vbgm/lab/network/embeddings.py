"""Token rows to vectors."""

from collections.abc import Collection
from itertools import accumulate

import torch
from torch import Tensor, nn

from vbgm.models.tokens.columns import ATTRIBUTES, COLUMN, EMBEDDED
from vbgm.models.tokens.vocabulary import MAX_PARTS, Kind


class PlanEmbedding(nn.Module):
    """The sum of a vector for each attribute, each part of the plan and each echo."""

    columns: Tensor
    offsets: Tensor

    def __init__(self, width: int, unseen: Collection[str] = ()) -> None:
        super().__init__()
        offsets = [0, *accumulate(EMBEDDED.values())]
        self.table = nn.Embedding(offsets.pop(), width)
        nn.init.normal_(self.table.weight, std=0.1)
        # An unseen column is constant, and many such would drown the others in the sum.
        with torch.no_grad():
            for name, offset in zip(EMBEDDED, offsets, strict=True):
                self.table.weight[offset] *= name not in unseen
        columns = [COLUMN[name] for name in EMBEDDED]
        self.register_buffer("columns", torch.tensor(columns), persistent=False)
        self.register_buffer("offsets", torch.tensor(offsets), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        """(..., columns) to (..., width)."""
        indices = rows[..., self.columns] + self.offsets
        if torch.onnx.is_in_onnx_export():
            # A bag exports as a loop, which is far slower than one lookup and a sum.
            summed: Tensor = self.table(indices).sum(dim=-2)
            return summed
        bags = nn.functional.embedding_bag(indices.flatten(0, -2), self.table.weight, mode="sum")
        return bags.view(*indices.shape[:-1], -1)


class PaperEmbedding(nn.Module):
    """Equations 10 to 15: concatenated attributes, beat timing and beat-based position."""

    frequencies: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # Section 5.2 lists these sizes out of order; this is the order of the released model.
        sizes = {"kind": 32, "tick": 64, "density": 64, "strength": 64}
        sizes |= {"pitch": 512, "duration": 128, "part": 32}
        self.attributes = nn.ModuleDict(
            {name: nn.Embedding(ATTRIBUTES[name], size) for name, size in sizes.items()}
        )
        self.project = nn.Linear(sum(sizes.values()), width)
        self.prefix = nn.Embedding(EMBEDDED["genre"] + MAX_PARTS + 1, width)
        self.timing = nn.Embedding(EMBEDDED["timing"], width)
        frequencies = 10_000 ** (-torch.arange(0, width, 2) / width)
        self.register_buffer("frequencies", frequencies, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        """(..., columns) to (..., width)."""
        column = {name: rows[..., index] for name, index in COLUMN.items()}
        kind = column["kind"]
        for rhythmic in ("tick", "density", "strength"):
            column[rhythmic] = column[rhythmic] * (kind != int(Kind.NOTE))
        words = torch.cat([table(column[name]) for name, table in self.attributes.items()], dim=-1)
        initial = torch.where(
            kind == int(Kind.GENRE), column["genre"], EMBEDDED["genre"] + column["part"]
        )
        in_prefix = (kind < int(Kind.BAR)).unsqueeze(-1)
        token = torch.where(in_prefix, self.prefix(initial), self.project(words))
        angles = column["beat"].unsqueeze(-1) * self.frequencies
        position = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2)
        embedded: Tensor = token + position + self.timing(column["timing"])
        return embedded
