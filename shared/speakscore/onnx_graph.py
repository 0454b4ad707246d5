"""Writes a transformer's weights into an ONNX graph, with its matrix products in int8."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators


class Graph:
    """Each method adds nodes, and gives the name of their output."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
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
        return self.op("DynamicQuantizeMatMul", x, quantised, scale, "", bias, domain=RUNTIME)

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", x, *self.pair(name), axis=-1, epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=RUNTIME)
