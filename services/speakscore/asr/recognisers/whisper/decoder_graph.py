"""Whisper's decoder as two int8 ONNX graphs: one for the cross-attention keys and values, one for a step."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from speakscore.inference.onnx_graph import LEVELS, RUNTIME, Graph

_MEMORY = ("keys", "key_scales", "values", "value_scales", "mean_values")  # of each layer


def write_memory_graph(
    path: Path, weights: Mapping[str, np.ndarray], layer_count: int, head_count: int, quantised: bool
) -> None:
    """Write the graph from a window's `states` (frames, width) to its `_MEMORY`, split by head.

    Every step reads all of it, so it is in int8 too. Keys and values are taken around their means:
    attention ignores that of the keys, and weights too small for eight bits then lose little.
    """
    graph, outputs = Graph(weights, quantised), []
    mean = graph.op("ReduceMean", "states", axes=[0])
    centred = graph.op("Sub", "states", mean)

    def by_head(x: str, order: Sequence[int] = (1, 0, 2)) -> str:
        return graph.op("Transpose", graph.reshape(x, 0, head_count, -1), perm=order)

    for index in range(layer_count):
        for part, order in (("k", (1, 2, 0)), ("v", (1, 0, 2))):
            weight, bias = graph.pair(f"layers.{index}.encoder_attn.{part}_proj")
            x = graph.linear(centred, weight, np.zeros_like(bias))
            peaks = graph.op("ReduceMax", graph.op("Abs", x), axes=[0])
            scales = graph.op(
                "Div", graph.op("Max", peaks, np.array(1e-6, np.float32)), np.array(LEVELS, np.float32)
            )
            x = graph.op("Div", x, scales)
            if quantised:
                x = graph.op("QuantizeLinear", x, np.array(1, np.float32), np.array(0, np.int8))
            outputs += [by_head(x, order), by_head(scales)]
        outputs.append(by_head(graph.linear(mean, weight, bias)))
    graph.save(path, ["states"], outputs, _int8_names(outputs, quantised))


def _int8_names(memory: Sequence[str], quantised: bool) -> list[str]:
    return [name for name, part in zip(memory, cycle(_MEMORY)) if quantised and part in ("keys", "values")]


class _Step(Graph):
    head_count: int

    def project(self, x: str, *names: str, gain: float = 1.0) -> str:
        weight, bias = (np.concatenate(parts) for parts in zip(*map(self.pair, names), strict=True))
        return self.linear_by_row(x, weight * np.float32(gain), bias * np.float32(gain))

    def product(self, x: str, memory: str) -> str:
        if not self.quantised:
            return self.op("MatMul", x, memory)
        return self.op("DynamicQuantizeMatMul", x, memory, np.array(1, np.float32), domain=RUNTIME)

    def self_attention(self, x: str, index: int) -> tuple[str, list[str]]:
        """Add a layer's self-attention to `x`, and return the new tokens' keys and values too."""
        name = f"layers.{index}.self_attn"
        qkv = self.project(self.norm(x, f"{name}_layer_norm"), *(f"{name}.{part}_proj" for part in "qkv"))
        query, *new = self.split(qkv, 3)
        keys_and_values = (
            self.op("Concat", f"past{2 * index + n}", projected, axis=1) for n, projected in enumerate(new)
        )
        attended = self.op(
            "MultiHeadAttention",
            query,
            *keys_and_values,
            "",
            "",
            "mask",
            num_heads=self.head_count,
            domain=RUNTIME,
        )
        return self.op("Add", x, self.project(attended, f"{name}.out_proj")), new

    def cross_attention(self, x: str, index: int) -> tuple[str, str]:
        """Add a layer's cross-attention to `x`, and return its weights.

        Each window has equally many tokens.
        """
        name = f"layers.{index}.encoder_attn"
        width = len(self.weights["layer_norm.weight"])
        depth = width // self.head_count
        query = self.project(self.norm(x, f"{name}_layer_norm"), f"{name}.q_proj", gain=depth**-0.5)
        keys, key_scales, values, value_scales, mean_values = (f"{part}{index}" for part in _MEMORY)
        shape = self.op(
            "Concat", self.op("Shape", keys, end=1), np.array([-1, self.head_count, depth]), axis=0
        )
        query = self.op("Transpose", self.op("Reshape", query, shape), perm=[0, 2, 1, 3])
        weights = self.op("Softmax", self.product(self.op("Mul", query, key_scales), keys))
        peaks = self.op("ReduceMax", weights, axes=[-1])
        context = self.op("Mul", self.product(self.op("Div", weights, peaks), values), peaks)
        context = self.op("Add", self.op("Mul", context, value_scales), mean_values)
        context = self.reshape(self.op("Transpose", context, perm=[0, 2, 1, 3]), 1, -1, width)
        return self.op("Add", x, self.project(context, f"{name}.out_proj")), weights


def write_step_graph(
    path: Path, weights: Mapping[str, np.ndarray], layer_count: int, head_count: int, quantised: bool
) -> None:
    """Write the graph from embedded `tokens` (1, count, width) to logits, attention, keys and values.

    `mask` (1, 1, count, past + count) says which tokens each may see, so they need not form one sentence.
    """
    graph, x, attention, present = _Step(weights, quantised), "tokens", [], []
    graph.head_count = head_count
    for index in range(layer_count):
        x, new = graph.self_attention(x, index)
        x, attention_weights = graph.cross_attention(x, index)
        hidden = graph.project(graph.norm(x, f"layers.{index}.final_layer_norm"), f"layers.{index}.fc1")
        x = graph.op("Add", x, graph.project(graph.gelu(hidden), f"layers.{index}.fc2"))
        attention.append(attention_weights)
        present += new
    x = graph.norm(x, "layer_norm")
    logits = graph.linear(x, *graph.pair("embed_tokens"))
    memory = [f"{part}{index}" for index in range(layer_count) for part in _MEMORY]
    inputs = ["tokens", "mask", *(f"past{number}" for number in range(len(present))), *memory]
    graph.save(path, inputs, [logits, *attention, *present], _int8_names(memory, quantised))
