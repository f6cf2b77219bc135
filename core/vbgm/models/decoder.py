"""The model as a recurrent network: tokens in, logits out, at a constant cost."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vbgm.models.model import Model
from vbgm.models.sampling import Sampling, draw, guided
from vbgm.models.tokens.columns import ATTRIBUTES, COLUMN, Row

Vector = NDArray[np.float32]

# Of a longer run of known tokens, only this many are read: the longest that a head remembers.
MEMORY_TOKENS = 512
# The choices that later heads depend on.
_CONDITIONS = ("kind", "tick", "part", "pitch")


class Decoder:
    """The network, part of the way through a piece.

    Tokens wait until logits are asked for, so a run of known notes costs one call of the graph.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        carried = [node for node in model.step.get_inputs() if node.name != "row"]
        self._state = {node.name: np.zeros(node.shape, np.float32) for node in carried}
        self._waiting: list[Row] = []
        self._outputs: dict[str, Vector] = {}
        self._chained: dict[tuple[int, ...], dict[str, Vector]] = {}

    def feed(self, row: Row) -> None:
        """Add a token."""
        self._waiting.append(row)

    def logits(self, attribute: str, chosen: dict[str, int]) -> Vector:
        """Logits for an attribute of the next token, given the attributes chosen for it so far.

        An attribute that the model does not predict gets its middle value.
        """
        if self._waiting:
            self._catch_up()
        if attribute in self._outputs:
            first: Vector = self._outputs[attribute][0]
            return first
        if attribute not in self.model.chain_outputs:
            size = ATTRIBUTES[attribute]
            return np.where(np.arange(size) == size // 2, 0, -1e4).astype(np.float32)
        # One run of the graph serves all the heads that depend on the same choices.
        key = tuple(chosen.get(name, 0) for name in _CONDITIONS)
        if key not in self._chained:
            row = np.array([[chosen.get(name, 0) for name in ATTRIBUTES]], np.int64)
            inputs = {"hidden": self._outputs["hidden"], "row": self._row, "chosen": row}
            values = self.model.chain.run(
                None, {name: inputs[name] for name in self.model.chain_inputs}
            )
            self._chained[key] = dict(zip(self.model.chain_outputs, values, strict=True))
        chained: Vector = self._chained[key][attribute][0]
        return chained

    def _catch_up(self) -> None:
        model = self.model
        rows = np.array(self._waiting[-MEMORY_TOKENS:], np.int64)[:, : len(model.layout)]
        for first in range(0, len(rows), model.step_tokens):
            inputs = {"row": rows[first : first + model.step_tokens], **self._state}
            self._outputs = dict(zip(model.step_outputs, model.step.run(None, inputs), strict=True))
            self._state = {name: self._outputs[f"next_{name}"] for name in self._state}
        self._row, self._waiting, self._chained = rows[-1:], [], {}


class GuidedDecoder(Decoder):
    """A decoder that leans toward the piece's genre, away from a twin that is not told it."""

    def __init__(self, model: Model, guidance: float) -> None:
        super().__init__(model)
        self._plain, self._guidance = Decoder(model), guidance

    def feed(self, row: Row) -> None:
        """Add a token."""
        super().feed(row)
        self._plain.feed((*row[: COLUMN["genre"]], 0, *row[COLUMN["genre"] + 1 :]))

    def logits(self, attribute: str, chosen: dict[str, int]) -> Vector:
        """See `Decoder`."""
        own, plain = super().logits(attribute, chosen), self._plain.logits(attribute, chosen)
        return guided(own, plain, self._guidance)


def draw_value(
    decoder: Decoder,
    attribute: str,
    allowed: Sequence[int],
    chosen: dict[str, int],
    sampling: Sampling,
    rng: np.random.Generator,
) -> int:
    """Sample one of the `allowed` column values for the next token, and add it to `chosen`."""
    index = 0
    if len(allowed) > 1:
        index = draw(decoder.logits(attribute, chosen)[list(allowed)], sampling, rng)
    chosen[attribute] = allowed[index]
    return allowed[index]
