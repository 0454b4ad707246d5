"""Writes a transformer's weights into an ONNX graph, with its matrix products in int8."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, external_data_helper, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
LEVELS = 64  # on each side of zero: eight bits overflow the 16-bit sums of processors without VNNI
_MAX_INLINE_BYTES = 1024  # shapes must stay in the graph, for shape inference


def quantised_columns(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A linear layer's weight in int8, with a column for each output, and the scale of each column."""
    scale = np.abs(weight).max(axis=1) / LEVELS + 1e-12
    return np.ascontiguousarray(np.round(weight.T / scale).astype(np.int8)), scale


class Graph:
    """An ONNX graph being built. Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Mapping[str, np.ndarray], quantised: bool = True) -> None:
        self.weights = weights
        self.quantised = quantised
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
        if not self.quantised:
            return self.op("Add", self.op("MatMul", x, np.ascontiguousarray(weight.T)), bias)
        return self.op("DynamicQuantizeMatMul", x, *quantised_columns(weight), "", bias, domain=RUNTIME)

    def linear_by_row(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """A linear layer with a quantisation scale for each row.

        A few rows hold values so large that one scale for all triples the error.
        """
        peak = self.op("Max", self.op("ReduceMax", x, axes=[-1]), np.array(0.2, np.float32))
        product = self.linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peak), bias)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def split(self, x: str, count: int) -> list[str]:
        first = self.op("Split", x, axis=-1)
        self.nodes[-1].output.extend(f"{first}_{number}" for number in range(1, count))
        return list(self.nodes[-1].output)

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", x, *self.pair(name), axis=-1, epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=RUNTIME)

    def serialised(self, inputs: Sequence[str], outputs: Sequence[str], int8: Sequence[str] = ()) -> bytes:
        """The ONNX model as bytes. Inputs and outputs have any shape, and are floats unless in `int8`."""
        input_infos, output_infos = (
            [
                helper.make_tensor_value_info(n, TensorProto.INT8 if n in int8 else TensorProto.FLOAT, None)
                for n in names
            ]
            for names in (inputs, outputs)
        )
        body = helper.make_graph(self.nodes, "speakscore", input_infos, output_infos, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(body, opset_imports=opsets, ir_version=9).SerializeToString()

    def save(
        self, path: Path, inputs: Sequence[str], outputs: Sequence[str], int8: Sequence[str] = ()
    ) -> None:
        """Write the ONNX model. Float weights go to a file beside it, as they can pass protobuf's 2 GB."""
        if not self.quantised:
            with path.with_suffix(".weights").open("wb") as file:
                for tensor in self.constants:
                    if len(data := tensor.raw_data) > _MAX_INLINE_BYTES:
                        external_data_helper.set_external_data(
                            tensor, Path(file.name).name, file.tell(), len(data)
                        )
                        tensor.ClearField("raw_data")
                        file.write(data)
        path.write_bytes(self.serialised(inputs, outputs, int8))
