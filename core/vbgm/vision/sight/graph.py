"""SigLIP's image half as an ONNX graph with 8-bit weights, which needs no PyTorch to build or run.

It is a vision transformer: patches, a stack of layers, and a head that attends to them all.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from vbgm.vision.sight.weights import Weights

HEAD_WIDTH, LAYER_NORM_EPSILON = 64, 1e-6
# Processors without VNNI add pairs of products in 16 bits, which a full 8-bit weight can overflow.
_LARGEST_WEIGHT = 63
_ONNX_OPSET, _ONNX_IR_VERSION, _RUNTIME = 17, 9, "com.microsoft"


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Weights) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._levelled: dict[str, tuple[str, str]] = {}
        # Each is made small as it comes, so the whole of the download is never in memory.
        for name, values in weights:
            if name.startswith("head.attention.in_proj_"):
                kind = name.rpartition("_")[2]
                for letter, third in zip("qkv", np.split(values, 3), strict=True):
                    self._keep(f"head.attention.{letter}_proj.{kind}", third)
            else:
                self._keep(name, values)

    def _keep(self, name: str, values: NDArray[np.float32]) -> None:
        if values.ndim == 2 and not name.startswith("embeddings."):
            # The bytes are checked only after the last of them, so they may not be numbers at all.
            with np.errstate(all="ignore"):
                scales = np.maximum(np.abs(values).max(axis=1), 1e-12) / _LARGEST_WEIGHT
                self.constant(name, np.round(values.T / scales).astype(np.int8))
            self.constant(f"{name}.scales", scales)
        else:
            self.constant(name, values)

    def constant(self, name: str, values: NDArray[np.generic]) -> str:
        self.tensors[name] = numpy_helper.from_array(values, name)
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"{operator}.{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def linear(self, rows: str, name: str) -> str:
        """Each row is scaled alone, since a few are so large that they would flatten the rest."""
        if rows not in self._levelled:
            peaks = self.node("ReduceMax", self.node("Abs", rows), axes=[-1])
            self._levelled[rows] = self.node("Div", rows, peaks), peaks
        levelled, peaks = self._levelled[rows]
        inputs = (levelled, f"{name}.weight", f"{name}.weight.scales")
        product = self.node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)
        return self.node("Add", self.node("Mul", product, peaks), f"{name}.bias")

    def norm(self, rows: str, name: str) -> str:
        inputs = (rows, f"{name}.weight", f"{name}.bias")
        return self.node("LayerNormalization", *inputs, epsilon=LAYER_NORM_EPSILON)

    def attention(self, asking: str, rows: str, name: str) -> str:
        sources = {"q": asking, "k": rows, "v": rows}
        inputs = [self.linear(each, f"{name}.{letter}_proj") for letter, each in sources.items()]
        heads = self.tensors["post_layernorm.bias"].dims[0] // HEAD_WIDTH
        attended = self.node("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)
        return self.linear(attended, f"{name}.out_proj")

    def feed_forward(self, rows: str, norm: str, name: str) -> str:
        wide = self.linear(self.norm(rows, norm), f"{name}.fc1")
        result = self.linear(self.node("FastGelu", wide, domain=_RUNTIME), f"{name}.fc2")
        return self.node("Add", rows, result)


def build_graph(weights: Weights) -> bytes:
    """The graph from ``pixels``, (1, 3, side, side) from -1 to 1, to the picture's vector."""
    graph, patches = _Graph(weights), "embeddings.patch_embedding"
    width, _, *patch = graph.tensors[f"{patches}.weight"].dims
    grid = graph.node("Conv", "pixels", f"{patches}.weight", f"{patches}.bias", strides=patch)
    columns = graph.node("Reshape", grid, graph.constant("shape", np.array([1, width, -1], "i8")))
    rows = graph.node("Transpose", columns, perm=[0, 2, 1])
    rows = graph.node("Add", rows, "embeddings.position_embedding.weight")
    for number in range(sum(name.endswith("layer_norm1.bias") for name in graph.tensors)):
        layer = f"encoder.layers.{number}"
        normed = graph.norm(rows, f"{layer}.layer_norm1")
        rows = graph.node("Add", rows, graph.attention(normed, normed, f"{layer}.self_attn"))
        rows = graph.feed_forward(rows, f"{layer}.layer_norm2", f"{layer}.mlp")
    rows = graph.norm(rows, "post_layernorm")
    pooled = graph.attention("head.probe", rows, "head.attention")
    vector = graph.feed_forward(pooled, "head.layernorm", "head.mlp")
    described = helper.make_graph(
        graph.nodes,
        "siglip",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, None)],
        [helper.make_tensor_value_info(vector, TensorProto.FLOAT, None)],
        list(graph.tensors.values()),
    )
    opsets = [helper.make_opsetid("", _ONNX_OPSET), helper.make_opsetid(_RUNTIME, 1)]
    model = helper.make_model(described, opset_imports=opsets, ir_version=_ONNX_IR_VERSION)
    content: bytes = model.SerializeToString()
    return content
