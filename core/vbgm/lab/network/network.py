"""The Controllable Music Transformer (Di et al., 2021), over sequences or in steps."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from vbgm.lab.network.attention import Attention, attend, attend_step, step_scales
from vbgm.lab.network.embeddings import PaperEmbedding, PlanEmbedding
from vbgm.lab.network.heads import ChainedHeads, Logits, PaperHeads
from vbgm.lab.network.presets import Architecture
from vbgm.models.tokens.columns import COLUMN, EMBEDDED, NAMES
from vbgm.models.tokens.vocabulary import Kind

# The heads' memories span a note to some ten bars, evenly in the logarithm.
SHORTEST_MEMORY_TOKENS, LONGEST_MEMORY_TOKENS = 2.5, 500.0

Feed = Callable[[Tensor, nn.Linear, nn.Linear], Tensor]
"""A way to compute `feed_forward`."""


def feed_forward(normed: Tensor, expand: nn.Linear, contract: nn.Linear) -> Tensor:
    """Our layers' feed-forward network, whose matrices have no biases."""
    fed: Tensor = contract(functional.relu_(expand(normed)))
    return fed


class Layer(nn.Module):
    """Linear attention and a feed-forward network.

    Ours normalises before each, mixes in the token before, and lets each head forget. The paper's
    normalises after each and does neither.
    """

    log_decay: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.paper, self.heads = shape.paper, shape.heads
        self.attention_norm, self.feed_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.project = nn.Linear(shape.width, 3 * shape.width, bias=shape.paper)
        self.merge = nn.Linear(shape.width, shape.width, bias=shape.paper)
        self.expand = nn.Linear(shape.width, shape.inner_width, bias=shape.paper)
        self.contract = nn.Linear(shape.inner_width, shape.width, bias=shape.paper)
        self.dropout = nn.Dropout(shape.dropout)
        log_decay = torch.zeros(shape.heads)
        if not shape.paper:
            self.shift = nn.Parameter(torch.linspace(0, 1, shape.width))
            ratio = LONGEST_MEMORY_TOKENS / SHORTEST_MEMORY_TOKENS
            log_decay = -1 / (SHORTEST_MEMORY_TOKENS * ratio ** torch.linspace(0, 1, shape.heads))
            nn.init.zeros_(self.merge.weight)
            nn.init.zeros_(self.contract.weight)
        self.register_buffer("log_decay", log_decay, persistent=False)

    def forward(self, hidden: Tensor, starts: Tensor, attention: Attention, feed: Feed) -> Tensor:
        """`hidden` is (batch, tokens, width); `starts` marks each piece's first token."""
        normed = hidden if self.paper else self.attention_norm(hidden)
        before = normed.roll(1, 1)
        before[starts] = 0
        projected = self._projected(normed, before).unflatten(-1, (3, self.heads, -1))
        with torch.autocast(hidden.device.type, enabled=False):
            attended = attention(projected, self.log_decay, starts)
        return self._finish(hidden, attended.flatten(-2), feed)

    def step(
        self, hidden: Tensor, scales: Tensor, before: Tensor, memory: Tensor, *, last: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Some tokens, (tokens, width). Returns them with the `before` and `memory` for the next.

        The `last` layer returns only the last token, as nothing reads the others.
        """
        normed = hidden if self.paper else self.attention_norm(hidden)
        before = torch.cat([before, normed])
        attended, memory = attend_step(self._projected(normed, before[:-1]), scales, memory)
        if last:
            hidden, attended = hidden[-1:], attended[-1:]
        return self._finish(hidden, attended, feed_forward), before[-1:], memory

    def _projected(self, normed: Tensor, before: Tensor) -> Tensor:
        mixed = normed if self.paper else normed + self.shift.type_as(normed) * (before - normed)
        projected: Tensor = self.project(mixed)
        return projected

    def _finish(self, hidden: Tensor, attended: Tensor, feed: Feed) -> Tensor:
        hidden = hidden + self.dropout(self.merge(attended))
        if self.paper:
            hidden = self.attention_norm(hidden)
            fed = self.contract(self.dropout(functional.gelu(self.expand(hidden))))
        else:
            fed = feed(self.feed_norm(hidden), self.expand, self.contract)
        summed: Tensor = hidden + self.dropout(fed)
        return self.feed_norm(summed) if self.paper else summed


class MusicTransformer(nn.Module):
    """Token rows in, logits for each next token out."""

    seen: Tensor

    def __init__(
        self, shape: Architecture, attention: Attention = attend, feed: Feed = feed_forward
    ) -> None:
        super().__init__()
        self.shape, self.attention, self.feed = shape, attention, feed
        self.embed = (
            PaperEmbedding(shape.width) if shape.paper else PlanEmbedding(shape.width, shape.unseen)
        )
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.heads = PaperHeads(shape.width) if shape.paper else ChainedHeads(shape.width)
        seen = torch.tensor([int(name not in shape.unseen) for name in NAMES])
        self.register_buffer("seen", seen, persistent=False)

    def forward(self, rows: Tensor) -> Logits:
        """Teacher-forced logits for `rows` of shape (batch, tokens, columns)."""
        hidden = self.encode(rows)
        return self.first(hidden, rows) | self.chained(hidden, rows, rows.roll(-1, 1))

    def encode(self, rows: Tensor) -> Tensor:
        """Each token's hidden vector."""
        starts = rows[..., COLUMN["kind"]] == Kind.GENRE
        hidden = self.embed(self._masked(rows))
        if torch.is_autocast_enabled("cpu"):
            # A CPU is bound by memory here, so the sums between the layers are halved too.
            hidden = hidden.bfloat16()
        for layer in self.layers:
            hidden = layer(hidden, starts, self.attention, self.feed)
        normed: Tensor = self.norm(hidden)
        return normed

    def first(self, hidden: Tensor, rows: Tensor) -> Logits:
        """Logits for the attributes that need no earlier choice."""
        return self.heads.first(hidden, self._masked(rows))

    def chained(self, hidden: Tensor, rows: Tensor, chosen: Tensor) -> Logits:
        """Logits for the others, given the next token's attributes as far as they are `chosen`."""
        logits = self.heads.chained(hidden, self._masked(rows), chosen)
        return {name: each for name, each in logits.items() if name not in self.shape.unseen}

    def step(self, rows: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The hidden vector after some tokens. `state` is each layer's `before` and `memory`."""
        hidden, carried = self.embed(self._masked(rows)), []
        scales = step_scales(self.layers[0].get_buffer("log_decay"), rows.shape[0])
        for index, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            last = index == len(self.layers) - 1
            hidden, *kept = layer.step(hidden, scales, *state[2 * index : 2 * index + 2], last=last)
            carried += kept
        return self.norm(hidden), tuple(carried)

    @torch.no_grad()
    def introduce_genres(self, known: int) -> None:
        """Start every genre after the first `known` as "any genre", in place of random numbers."""
        if isinstance(self.embed, PlanEmbedding):
            first = int(self.embed.offsets[list(EMBEDDED).index("genre")])
            genres = self.embed.table.weight[first : first + EMBEDDED["genre"]]
            genres[1 + known :] = genres[0]

    def _masked(self, rows: Tensor) -> Tensor:
        return rows * self.seen if self.shape.unseen else rows


# Which tokens have each attribute to be predicted.
PREDICTED_FOR = {
    "density": Kind.BAR,
    **dict.fromkeys(("tick", "part", "strength"), Kind.BEAT),
    **dict.fromkeys(("pitch", "duration", "velocity"), Kind.NOTE),
}


def summed_losses(logits: Logits, rows: Tensor) -> dict[str, Tensor]:
    """Each attribute's cross-entropy in nats, summed over the tokens that have it.

    Given notes are never sampled, so they are left out.
    """
    targets = rows[:, 1:]
    kinds = targets[..., COLUMN["kind"]]
    losses = {}
    for name, values in logits.items():
        wanted = kinds >= Kind.BAR if name == "kind" else kinds == PREDICTED_FOR[name]
        if PREDICTED_FOR.get(name) == Kind.NOTE:
            wanted &= targets[..., COLUMN["is_given"]] == 0
        labels = targets[..., COLUMN[name]].where(wanted, -100)
        losses[name] = functional.cross_entropy(
            values[:, :-1].flatten(0, 1).float(), labels.flatten(), reduction="sum"
        )
    return losses
