"""The model as a recurrent network: one token in, logits out, at a constant cost."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vbgm.models.model import Model
from vbgm.models.tokens.columns import ATTRIBUTES, Row

Vector = NDArray[np.float32]

# The choices that later heads depend on.
_CONDITIONS = ("kind", "tick", "part", "pitch")


@dataclass(frozen=True)
class Decoder:
    """The network after some tokens. Its state never changes, so candidates can branch from it."""

    model: Model
    state: dict[str, Vector]
    outputs: dict[str, Vector]
    row: NDArray[np.int64]
    _chained: dict[tuple[int, ...], dict[str, Vector]] = field(default_factory=dict)

    @classmethod
    def start(cls, model: Model) -> "Decoder":
        """The network before any token."""
        carried = [node for node in model.step.get_inputs() if node.name != "row"]
        state = {node.name: np.zeros(node.shape, np.float32) for node in carried}
        return cls(model, state, {}, np.zeros(0, np.int64))

    def after(self, row: Row) -> "Decoder":
        """The network after one more token."""
        token = np.array([row], np.int64)
        values = self.model.step.run(None, {"row": token, **self.state})
        outputs = dict(zip(self.model.step_outputs, values, strict=True))
        state = {name: outputs[f"next_{name}"] for name in self.state}
        return Decoder(self.model, state, outputs, token)

    def logits(self, attribute: str, chosen: dict[str, int]) -> Vector:
        """Logits for an attribute of the next token, given the attributes chosen for it so far.

        An attribute that the model does not predict gets its middle value.
        """
        if attribute in self.outputs:
            first: Vector = self.outputs[attribute][0]
            return first
        if attribute not in self.model.chain_outputs:
            size = ATTRIBUTES[attribute]
            return np.where(np.arange(size) == size // 2, 0, -1e4).astype(np.float32)
        # One run of the graph serves all the heads that depend on the same choices.
        key = tuple(chosen.get(name, 0) for name in _CONDITIONS)
        if key not in self._chained:
            row = np.array([[chosen.get(name, 0) for name in ATTRIBUTES]], np.int64)
            inputs = {"hidden": self.outputs["hidden"], "row": self.row, "chosen": row}
            values = self.model.chain.run(
                None, {name: inputs[name] for name in self.model.chain_inputs}
            )
            self._chained[key] = dict(zip(self.model.chain_outputs, values, strict=True))
        chained: Vector = self._chained[key][attribute][0]
        return chained
