"""The int8 ONNX graphs of the English model: its encoder, and the matrix products of its decoder."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from speakscore.asr.recognisers.whisper.encoder_graph import EncoderGraph
from speakscore.asr.recognisers.whisper.english.attention import DEPTH
from speakscore.inference.onnx_graph import RUNTIME, Graph, quantised_columns

Arrays = Mapping[str, np.ndarray]
_GELU_ZERO_POINT = 38  # GELU goes no lower than -0.17, which is this many steps where the peak is 1


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product whose rounding does not depend on the processor that converts the model."""
    return np.matmul(left, right, dtype=np.float64).astype(np.float32)


def _attention_input(graph: Graph, name: str, parts: str) -> tuple[np.ndarray, np.ndarray]:
    """The weight and bias that give the scaled query, and any other of the `parts`, side by side."""
    weight, bias = map(
        np.concatenate, zip(*(graph.pair(f"{name}.{part}_proj") for part in parts), strict=True)
    )
    for array in (weight, bias):
        array[: len(array) // len(parts)] *= DEPTH**-0.5
    return weight, bias


class PortableEncoderGraph(EncoderGraph):
    """An encoder that gives the same bits with AVX2 as with AVX-512.

    ONNX Runtime's softmax does not, and rounding to int8 lets its last bit change one transcript
    in five. Heads are taken in turn, so that their scores stay in the processor's cache.
    """

    def attention(self, x: str, name: str, head_count: int) -> str:
        qkv, contexts = self.split(self.linear(x, *_attention_input(self, name, "qkv")), 3 * head_count), []
        for head in range(head_count):
            query, key, value = qkv[head::head_count]
            scores = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1]))
            weights = self.op("Exp", self.op("Sub", scores, self.op("ReduceMax", scores, axes=[-1])))
            total = self.op("ReduceSum", weights, np.array([-1]))
            contexts.append(self.op("Div", self.op("MatMul", weights, value), total))
        return self.op("Concat", *contexts, axis=-1)


class _Graph(Graph):
    def linear_alone(self, x: str, weight: np.ndarray, bias: np.ndarray, zero_point: int = 128) -> str:
        """A linear layer in which each row is quantised without regard to the others."""
        if zero_point == _GELU_ZERO_POINT:
            peak = self.op("Max", self.op("ReduceMax", x, axes=[-1]), np.array(1, np.float32))
        else:
            peak = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
        step, zero = np.array(1 / (255 - zero_point), np.float32), np.array(zero_point, np.uint8)
        levels = self.op("QuantizeLinear", self.op("Div", x, peak), step, zero)
        columns, scale = quantised_columns(weight)
        product = self.op("MatMulIntegerToFloat", levels, columns, step, scale, zero, domain=RUNTIME)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def attention_input(self, x: str, name: str, parts: str) -> str:
        return self.linear_alone(self.norm(x, f"{name}_layer_norm"), *_attention_input(self, name, parts))


def write_memory_graph(path: Path, weights: Arrays, statistics: Arrays) -> np.ndarray:
    """Write the graph from a window's `states` to each layer's keys and values, and return their scales.

    They are in int8, with a row for each channel, and leave out what the mean frame and the biases give:
    attention ignores that of the keys, and that of the values is in the next layer's bias.
    """
    graph, outputs = Graph(weights), []
    scales = statistics["memory_peaks"].reshape(-1, 2 * len(statistics["frame_mean"])) / 127
    centred = graph.op("Sub", "states", statistics["frame_mean"])
    for index, scale in enumerate(scales):
        weight = np.vstack([weights[f"layers.{index}.encoder_attn.{part}_proj.weight"] for part in "kv"])
        x = graph.linear(centred, weight / scale[:, None], np.zeros_like(scale))
        levels = graph.op("QuantizeLinear", x, np.array(1, np.float32), np.array(0, np.int8))
        outputs.append(graph.op("Transpose", levels))
    graph.save(path, ["states"], outputs, outputs)
    return scales


def write_layer_graphs(folder: Path, weights: Arrays, statistics: Arrays, vocabulary: np.ndarray) -> None:
    """Write the graph that comes before each attention, and the one after the last.

    Each takes the residual stream `x` and the last attention's `context`, and gives `x` and the input of the
    next attention. The last gives the final states and, through a low rank, rough logits of the `vocabulary`.
    """
    graph = _Graph(weights)
    graph.save(folder / "layer0.onnx", ["x"], [graph.attention_input("x", "layers.0.self_attn", "qkv")])
    layer_count = len(statistics["memory_peaks"]) // 2
    for index in range(layer_count):
        graph, name = _Graph(weights), f"layers.{index}"
        x = graph.op("Add", "x", graph.linear_alone("context", *graph.pair(f"{name}.self_attn.out_proj")))
        outputs = [x, graph.attention_input(x, f"{name}.encoder_attn", "q")]
        graph.save(folder / f"layer{2 * index + 1}.onnx", ["x", "context"], outputs)

        graph = _Graph(weights)
        (weight, bias), values = (graph.pair(f"{name}.encoder_attn.{part}_proj") for part in ("out", "v"))
        bias = bias + _product(weight, _product(values[0], statistics["frame_mean"]) + values[1])
        x = graph.op("Add", "x", graph.linear_alone("context", weight, bias))
        hidden = graph.linear_alone(graph.norm(x, f"{name}.final_layer_norm"), *graph.pair(f"{name}.fc1"))
        x = graph.op(
            "Add", x, graph.linear_alone(graph.gelu(hidden), *graph.pair(f"{name}.fc2"), _GELU_ZERO_POINT)
        )
        if index + 1 < layer_count:
            outputs = [x, graph.attention_input(x, f"layers.{index + 1}.self_attn", "qkv")]
        else:
            x, embeddings = graph.norm(x, "layer_norm"), weights["embed_tokens.weight"][vocabulary]
            mean, down, up = (statistics[part] for part in ("token_mean", "down", "up"))
            embeddings = embeddings - embeddings.mean(axis=0)  # what all logits share would waste the 8 bits
            narrow = graph.linear_alone(graph.op("Sub", x, mean), down.T, np.zeros_like(down[0]))
            outputs = [x, graph.linear_alone(narrow, _product(embeddings, up), _product(embeddings, mean))]
        graph.save(folder / f"layer{2 * index + 2}.onnx", ["x", "context"], outputs)
