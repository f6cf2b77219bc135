"""The model as a recurrent network: one token in, logits out, at a constant cost."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.models.model import Model
from vbgm.tokens.columns import ATTRIBUTES, Row

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Decoder:
    """The network after some tokens. It is immutable, so candidates can branch from it freely."""

    model: Model
    state: dict[str, Vector]
    outputs: dict[str, Vector]
    row: NDArray[np.int64]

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
        inputs = {
            "hidden": self.outputs["hidden"],
            "row": self.row,
            "chosen": np.array([[chosen.get(name, 0) for name in ATTRIBUTES]], np.int64),
        }
        wanted = {name: inputs[name] for name in self.model.chain_inputs}
        chained: Vector = self.model.chain.run([attribute], wanted)[0][0]
        return chained
