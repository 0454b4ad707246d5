"""Whisper's encoder as an int8 ONNX graph that takes any length and returns every layer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_RUNTIME = "com.microsoft"


class _Graph:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        weight = self.weights[f"{name}.weight"]
        return weight, self.weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        # Seven bits, because eight overflow the 16-bit sums of processors without VNNI.
        scale = np.abs(weight).max(axis=1) / 64 + 1e-12
        quantised = np.ascontiguousarray(np.round(weight.T / scale).astype(np.int8))
        return self.op("DynamicQuantizeMatMul", x, quantised, scale, "", bias, domain=_RUNTIME)

    def linear_by_frame(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """Scales each frame alone. A few hold values so large that one scale for all triples the error."""
        peak = self.op("Max", self.op("ReduceMax", x, axes=[-1]), np.array(0.2, np.float32))
        product = self.linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peak), bias)

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.pair(name), axis=-1, epsilon=1e-5)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=_RUNTIME)

    def layer(self, x: str, name: str, head_count: int) -> str:
        normed = self.norm(x, f"{name}.self_attn_layer_norm")
        qkv = [self.linear(normed, *self.pair(f"{name}.self_attn.{part}_proj")) for part in "qkv"]
        attended = self.op("MultiHeadAttention", *qkv, num_heads=head_count, domain=_RUNTIME)
        x = self.op("Add", x, self.linear(attended, *self.pair(f"{name}.self_attn.out_proj")))
        hidden = self.gelu(self.linear(self.norm(x, f"{name}.final_layer_norm"), *self.pair(f"{name}.fc1")))
        return self.op("Add", x, self.linear_by_frame(hidden, *self.pair(f"{name}.fc2")))


def encoder_graph(weights: Mapping[str, np.ndarray], layer_count: int, head_count: int) -> bytes:
    """From `mel` (1, bands, frames) to each layer's states (1, frames / 2, width), the last normalised."""
    graph = _Graph(weights)
    x = graph.gelu(graph.op("Conv", "mel", *graph.pair("conv1"), pads=[1, 1]))
    x = graph.gelu(graph.op("Conv", x, *graph.pair("conv2"), pads=[1, 1], strides=[2]))
    x = graph.op("Transpose", x, perm=[0, 2, 1])
    length = graph.op("Shape", x, start=1, end=2)
    x = graph.op("Add", x, graph.op("Slice", weights["embed_positions.weight"], np.array([0]), length))
    layers = []
    for index in range(layer_count):
        layers.append(x := graph.layer(x, f"layers.{index}", head_count))
    layers[-1] = graph.norm(x, "layer_norm")
    body = helper.make_graph(
        graph.nodes,
        "whisper_encoder",
        [helper.make_tensor_value_info("mel", TensorProto.FLOAT, [1, "bands", "frames"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "states", "width"]) for name in layers],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(body, opset_imports=opsets, ir_version=9).SerializeToString()
