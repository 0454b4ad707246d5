"""A sentence-transformers BERT checkpoint, run as an int8 ONNX graph that is built in memory."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open
from tokenizers import Tokenizer

_MAX_TOKENS = 128  # the length that the models were trained on
_MAX_WEIGHT = 63  # with all eight bits, sums of products overflow on processors without VNNI


class _Graph:
    def __init__(self, weights: Any, epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def parameters(self, layer: str) -> list[np.ndarray]:
        return [self.weights.get_tensor(f"{layer}.{part}") for part in ("weight", "bias")]

    def dense(self, states: str, layer: str) -> str:
        weight, bias = self.parameters(layer)
        scale = np.abs(weight).max(axis=1) / np.float32(_MAX_WEIGHT)
        quantised = np.round(weight.T / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", states, quantised, scale, "", bias, domain="com.microsoft")

    def normalise(self, states: str, layer: str) -> str:
        return self.add("LayerNormalization", states, *self.parameters(layer), epsilon=self.epsilon)

    def residual(self, states: str, change: str, block: str) -> str:
        summed = self.add("Add", states, self.dense(change, f"{block}.dense"))
        return self.normalise(summed, f"{block}.LayerNorm")


def _model(weights: Any, config: dict[str, Any]) -> bytes:
    graph = _Graph(weights, config["layer_norm_eps"])
    states = graph.normalise("embedded", "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [graph.dense(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = config["num_attention_heads"]
        attended = graph.add("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        states = graph.residual(states, attended, f"{layer}.attention.output")
        widened = graph.add("Gelu", graph.dense(states, f"{layer}.intermediate.dense"))
        states = graph.residual(states, widened, f"{layer}.output")
    shape = [1, "tokens", config["hidden_size"]]
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embedded", states))
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", *ends, initializer=graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    ).SerializeToString()


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._first, self._last = self._tokenizer.encode("").ids
        weights = safe_open(folder / "model.safetensors", "numpy")
        # Most of a checkpoint is this table, so it stays on disk and is read a row at a time.
        self._table = weights.get_slice("embeddings.word_embeddings.weight")
        self._positions = weights.get_tensor("embeddings.position_embeddings.weight")[:_MAX_TOKENS]
        self._positions += weights.get_tensor("embeddings.token_type_embeddings.weight")[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = _model(weights, json.loads((folder / "config.json").read_bytes()))
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def _summed_states(self, tokens: list[int]) -> np.ndarray:
        embedded = np.concatenate([self._table[token : token + 1] for token in tokens])
        embedded += self._positions[: len(tokens)]
        return self._session.run(None, {"embedded": embedded[None]})[0][0].sum(axis=0)

    def encode(self, text: str) -> np.ndarray:
        """The direction of the mean state. A long text is read whole, in pieces of equal length."""
        tokens = np.array(self._tokenizer.encode(text, add_special_tokens=False).ids, int)
        pieces = np.array_split(tokens, len(tokens) // (_MAX_TOKENS - 2) + 1)
        summed = np.sum([self._summed_states([self._first, *p.tolist(), self._last]) for p in pieces], axis=0)
        return summed / np.linalg.norm(summed)
