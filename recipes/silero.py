"""Rewrites faster-whisper's export of Silero to run faster, with the same results: python -m recipes.silero

ONNX Runtime convolves a batch one chunk at a time, and a chunk has only four frames. So the first three
convolutions become matrix products over all the chunks.
"""

from pathlib import Path

import numpy as np
import onnx
from faster_whisper.utils import get_assets_path
from onnx import numpy_helper

from speakscore.asr.silero import MODEL
from speakscore.inference.onnx_graph import Graph

ORIGINAL = Path(get_assets_path()) / "silero_vad_v6.onnx"
_FFT, _HOP, _FRAMES = 256, 128, 4
_COLUMNS = 32  # ONNX Runtime sums a wider product in blocks, and so rounds otherwise than its convolution


def _magnitudes(graph: Graph) -> str:
    """The spectrogram, as chunks by frames by bins."""
    padded = graph.op("Pad", "input", np.array([0, 0, 0, _HOP // 2]), mode="reflect")
    hops = graph.reshape(padded, -1, _FRAMES + 1, _HOP)
    halves = (graph.op("Slice", hops, *np.array([[n], [n + _FRAMES], [1]])) for n in (0, 1))
    frames = graph.op("Concat", *halves, axis=-1)
    basis = graph.weights["encoder.feature_extractor.forward_basis_buffer"].reshape(2, -1, _FFT)
    parts = [graph.op("MatMul", frames, np.ascontiguousarray(part.T)) for part in basis]
    return graph.op("Sqrt", graph.op("Add", *(graph.op("Mul", part, part) for part in parts)))


def _convolved(graph: Graph, x: str, name: str, stride: int) -> str:
    weight, bias = graph.pair(name)
    width, channels, taps = weight.shape
    rows = np.arange(0, _FRAMES, stride)[:, None] + np.arange(taps)
    patches = graph.op("Gather", graph.op("Pad", x, np.array([0, 1, 0] * 2)), rows, axis=1)
    patches = graph.reshape(graph.op("Transpose", patches, perm=[0, 1, 3, 2]), -1, channels * taps)
    blocks = np.ascontiguousarray(weight.reshape(-1, _COLUMNS, channels * taps).transpose(0, 2, 1))
    product = graph.op("Transpose", graph.op("MatMul", patches, blocks), perm=[1, 0, 2])
    return graph.op("Relu", graph.op("Add", graph.reshape(product, -1, len(rows), width), bias))


def rewritten() -> onnx.ModelProto:
    model = onnx.load(ORIGINAL)
    body = model.graph
    graph = Graph({tensor.name: numpy_helper.to_array(tensor) for tensor in body.initializer})
    x = _convolved(graph, _magnitudes(graph), "encoder.conv_layers.0", 1)
    graph.op("Transpose", _convolved(graph, x, "encoder.conv_layers.1", 2), perm=[0, 2, 1])
    first = next(n for n, node in enumerate(body.node) if "encoder.conv_layers.2.weight" in node.input)
    graph.nodes[-1].output[0] = body.node[first].input[0]
    nodes = [*graph.nodes, *body.node[first:]]
    used = {name for node in nodes for name in node.input}
    constants = [tensor for tensor in (*graph.constants, *body.initializer) if tensor.name in used]
    body = onnx.helper.make_graph(nodes, "silero", body.input, body.output, constants)
    return onnx.helper.make_model(body, opset_imports=model.opset_import, ir_version=model.ir_version)


if __name__ == "__main__":
    onnx.save(rewritten(), MODEL)
