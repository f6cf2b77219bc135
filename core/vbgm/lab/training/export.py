"""The PyTorch network as a model folder that ONNX Runtime can run step by step."""

import hashlib
import json
import logging
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from vbgm.lab.network.network import MusicTransformer
from vbgm.lab.training.checkpoints import Weights
from vbgm.models.model import CHAIN_FILE, DESCRIPTION_FILE, MODEL_FORMAT, STEP_FILE, Statistics
from vbgm.models.tokens.columns import ATTRIBUTES, LAYOUT, NAMES


class _Step(nn.Module):
    def __init__(self, network: MusicTransformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, row: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        hidden, state = self.network.step(row, state)
        return hidden, *state, *self.network.first(hidden, row[-1:]).values()


class _Chain(nn.Module):
    def __init__(self, network: MusicTransformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, hidden: Tensor, row: Tensor, chosen: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.chained(hidden, row, chosen).values())


def export_model(
    weights: Weights, statistics: Statistics, folder: Path, *, int8: bool = True
) -> None:
    """Write the files that `vbgm.models.model.load_model` reads."""
    shape = weights.architecture
    network = MusicTransformer(shape).eval()
    network.load_state_dict(weights.tensors)
    row, chosen = (torch.zeros(1, len(names), dtype=torch.int64) for names in (NAMES, ATTRIBUTES))
    hidden = torch.zeros(1, shape.width)
    size = shape.width // shape.heads
    state = {}
    for layer in range(shape.layers):
        state[f"before{layer}"] = torch.zeros(1, shape.width)
        state[f"memory{layer}"] = torch.zeros(shape.heads, size, size + 1)

    step = _graph(
        _Step(network),
        {"row": row.repeat(2, 1), **state},
        ["hidden", *(f"next_{name}" for name in state), *network.first(hidden, row)],
        int8=int8,
    )
    chain = _graph(
        _Chain(network),
        {"hidden": hidden, "row": row, "chosen": chosen},
        list(network.chained(hidden, row, chosen)),
        int8=int8,
    )
    description = {
        "format": MODEL_FORMAT,
        "hash": hashlib.sha256(step + chain).hexdigest(),
        "tokens_seen": weights.tokens_seen,
        "architecture": asdict(shape),
        "vocabulary": asdict(weights.vocabulary),
        "columns": LAYOUT,
        "statistics": asdict(statistics),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STEP_FILE).write_bytes(step)
    (folder / CHAIN_FILE).write_bytes(chain)
    (folder / DESCRIPTION_FILE).write_text(json.dumps(description, separators=(",", ":")) + "\n")


def _graph(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], *, int8: bool
) -> bytes:
    """Trace `module`. With `int8`, its large matrices are quantised, and the heads are not."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one stores this machine's source paths.
        warnings.simplefilter("ignore")
        path = Path(folder, "graph.onnx")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={"row": {0: "tokens"}} if len(inputs["row"]) > 1 else None,
            opset_version=18,
            dynamo=False,
        )
        if int8:
            nodes = onnx.load(path).graph.node
            small = [
                node.name for node in nodes if "/output/" in node.name or "relations" in node.name
            ]
            logging.disable(logging.WARNING)
            # Seven-bit weights, as eight overflow the sums on processors without VNNI.
            quantize_dynamic(
                path,
                path,
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
                nodes_to_exclude=small,
            )
            logging.disable(logging.NOTSET)
        return path.read_bytes()
