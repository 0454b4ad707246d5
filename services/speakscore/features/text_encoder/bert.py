"""A sentence-transformers BERT checkpoint, run as an int8 ONNX graph that is built in memory."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from speakscore.inference.onnx_graph import RUNTIME, Graph
from speakscore.inference.onnx_session import Session

_MAX_TOKENS = 128  # the length that the models were trained on
_TABLE = "embeddings.word_embeddings.weight"


def encoder_graph(
    weights: Mapping[str, np.ndarray],
    config: Mapping[str, Any],
    layers: Sequence[int],
    scale_by_row: bool = False,
) -> bytes:
    """A BERT or RoBERTa encoder, from summed embeddings to the states after each of `layers`."""
    graph, epsilon = Graph(weights), config["layer_norm_eps"]
    linear = graph.linear_by_row if scale_by_row else graph.linear

    def dense(states: str, name: str) -> str:
        return linear(states, *graph.pair(name))

    def residual(states: str, change: str, block: str) -> str:
        return graph.norm(
            graph.op("Add", states, dense(change, f"{block}.dense")), f"{block}.LayerNorm", epsilon
        )

    states = graph.norm("embedded", "embeddings.LayerNorm", epsilon)
    outputs = [states]
    for number in range(max(layers)):
        layer = f"encoder.layer.{number}"
        parts = [dense(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.op(
            "MultiHeadAttention", *parts, num_heads=config["num_attention_heads"], domain=RUNTIME
        )
        states = residual(states, attended, f"{layer}.attention.output")
        states = residual(states, graph.gelu(dense(states, f"{layer}.intermediate.dense")), f"{layer}.output")
        outputs.append(states)
    return graph.serialised(["embedded"], [outputs[number] for number in layers])


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._first, self._last = self._tokenizer.encode("").ids
        # Most of a checkpoint is this table, so it stays on disk and is read a row at a time.
        self._table = safe_open(folder / "model.safetensors", "numpy").get_slice(_TABLE)
        # The rest is read through a mapping of its own, whose pages leave the process when it closes.
        with safe_open(folder / "model.safetensors", "numpy") as file:
            weights = {name: file.get_tensor(name) for name in set(file.keys()) - {_TABLE}}
        self._positions = weights["embeddings.position_embeddings.weight"][:_MAX_TOKENS]
        self._positions += weights["embeddings.token_type_embeddings.weight"][0]
        config = json.loads((folder / "config.json").read_bytes())
        self._session = Session(encoder_graph(weights, config, [config["num_hidden_layers"]]))

    def _summed_states(self, tokens: list[int]) -> np.ndarray:
        embedded = np.concatenate([self._table[token : token + 1] for token in tokens])
        embedded += self._positions[: len(tokens)]
        return self._session.run({"embedded": embedded[None]})[0][0].sum(axis=0)

    def encode(self, text: str) -> np.ndarray:
        """The mean token state, as a unit vector. A long text is encoded whole, in chunks of equal length."""
        tokens = np.array(self._tokenizer.encode(text, add_special_tokens=False).ids, int)
        pieces = np.array_split(tokens, len(tokens) // (_MAX_TOKENS - 2) + 1)
        summed = np.sum([self._summed_states([self._first, *p.tolist(), self._last]) for p in pieces], axis=0)
        return summed / np.linalg.norm(summed)
