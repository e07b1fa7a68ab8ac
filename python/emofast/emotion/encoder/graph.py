"""The encoder as an ONNX graph for texts of one length, with its matrices in 8-bit integers."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.encoder import base
from emofast.emotion.encoder.adapters import Adapters

# Without VNNI, x86 adds two products of 255 and a weight in 16 bits, which larger ones overflow.
_LARGEST_WEIGHT = 64
_LARGEST_INPUT = 255
_OPSET = 17  # the first with LayerNormalization
_IR_VERSION = 8  # the one that goes with the opset; newer ones shut out older runtimes
_FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators


class _Graph:
    def __init__(self, adapters: Adapters) -> None:
        self.weights, self._ranges = adapters.merged(), adapters.ranges
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def _name(self, operand: str | Array) -> str:
        if isinstance(operand, str):
            return operand
        self.constants.append(numpy_helper.from_array(operand, f"constant {len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, operator: str, *operands: str | Array, **attributes: Any) -> str:
        inputs, output = list(map(self._name, operands)), f"value {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _part(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: str, layer: int, name: str) -> str:
        """On a fixed scale. One taken from the batch would make a text depend on its neighbours."""
        least, greatest = self._ranges[layer, list(base.MAPS).index(name)]
        step = np.array((greatest - least) / _LARGEST_INPUT, np.float32)
        zero = np.array(round(-least / step), np.uint8)
        weight, bias = self._part(f"{layer}.{name}")
        steps = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        operands = (
            self.add("QuantizeLinear", x, step, zero),
            np.rint(weight / steps).astype(np.int8),
        )
        return self.add(
            "MatMulIntegerToFloat", *operands, step, steps, zero, "", bias, domain=_FUSED
        )

    def norm_of_sum(self, x: str, other: str, name: str) -> str:
        total = self.add("Add", x, other)
        return self.add("LayerNormalization", total, *self._part(name), epsilon=base.NORM_EPSILON)

    def mean(self, x: str) -> str:
        """Over the tokens. ReduceMean would add in one order for one text and another for more."""
        pooled = self.add("GlobalAveragePool", self.add("Transpose", x, perm=[0, 2, 1]))
        return self.add("Transpose", pooled, perm=[0, 2, 1])

    def attention(self, x: str, layer: int) -> str:
        packed, parts = self.linear(x, layer, "attend"), [f"{part} {layer}" for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [packed], parts, axis=2))
        return self.add("MultiHeadAttention", *parts, domain=_FUSED, num_heads=base.ATTENTION_HEADS)


def build_graph(adapters: Adapters) -> bytes:
    """From `ids`, of shape (texts, tokens), to vectors of shape (texts, 1, WIDTH).

    The last layer takes the mean after its attention, which spares three quarters of its work.
    """
    graph = _Graph(adapters)
    weights = graph.weights
    tokens = graph.add("Gather", weights["tokens"].astype(np.float16), "ids")
    length = graph.add("Shape", "ids", start=1)
    positions = graph.add("Slice", weights["positions"][None], np.array([0]), length, np.array([1]))
    x = graph.norm_of_sum(graph.add("Cast", tokens, to=TensorProto.FLOAT), positions, "norm")
    for layer in range(base.LAYERS):
        seen = graph.attention(x, layer)
        if layer == base.LAYERS - 1:
            x, seen = graph.mean(x), graph.mean(seen)
        x = graph.norm_of_sum(graph.linear(seen, layer, "mix"), x, f"{layer}.mix_norm")
        wide = graph.add("Gelu", graph.linear(x, layer, "widen"), domain=_FUSED)
        x = graph.norm_of_sum(graph.linear(wide, layer, "narrow"), x, f"{layer}.narrow_norm")

    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["texts", 1, base.WIDTH])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [ids], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_FUSED, 1)],
        ir_version=_IR_VERSION,
    )
    return bytes(model.SerializeToString())
