"""Whisper's encoder as an int8 ONNX graph that takes any length and returns every layer."""

from pathlib import Path

import numpy as np

from speakscore.inference.onnx_graph import RUNTIME, Graph


class EncoderGraph(Graph):
    def attention(self, x: str, name: str, head_count: int) -> str:
        qkv = [self.linear(x, *self.pair(f"{name}.{part}_proj")) for part in "qkv"]
        return self.op("MultiHeadAttention", *qkv, num_heads=head_count, domain=RUNTIME)

    def layer(self, x: str, name: str, head_count: int) -> str:
        attended = self.attention(
            self.norm(x, f"{name}.self_attn_layer_norm"), f"{name}.self_attn", head_count
        )
        x = self.op("Add", x, self.linear(attended, *self.pair(f"{name}.self_attn.out_proj")))
        hidden = self.gelu(self.linear(self.norm(x, f"{name}.final_layer_norm"), *self.pair(f"{name}.fc1")))
        return self.op("Add", x, self.linear_by_row(hidden, *self.pair(f"{name}.fc2")))


def write_encoder_graph(path: Path, graph: EncoderGraph, layer_count: int, head_count: int) -> None:
    """Write the graph from `mel` (1, bands, frames) to each layer's states (1, frames / 2, width).

    Only the last layer is normalised.
    """
    x = graph.gelu(graph.op("Conv", "mel", *graph.pair("conv1"), pads=[1, 1]))
    x = graph.gelu(graph.op("Conv", x, *graph.pair("conv2"), pads=[1, 1], strides=[2]))
    x = graph.op("Transpose", x, perm=[0, 2, 1])
    length = graph.op("Shape", x, start=1, end=2)
    x = graph.op("Add", x, graph.op("Slice", graph.weights["embed_positions.weight"], np.array([0]), length))
    layers = []
    for index in range(layer_count):
        layers.append(x := graph.layer(x, f"layers.{index}", head_count))
    layers[-1] = graph.norm(x, "layer_norm")
    graph.save(path, ["mel"], layers)
