"""Runs Whisper's decoder on trees of tokens.

What it gives for a token depends on the window and the tokens before it, and to the last bit on nothing else.
So windows can share a step, and tokens can be tried ahead of the search, without changing any result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from speakscore.asr.recognisers.whisper.decoder import Decoder
from speakscore.asr.recognisers.whisper.english.attention import cross_attention, self_attention
from speakscore.asr.recognisers.whisper.english.output_layer import OutputLayer
from speakscore.inference.onnx_session import Session

Memory = Sequence[np.ndarray]  # each layer's cross-attention keys and values for one window


@dataclass(eq=False)
class Prefix:
    """A sequence of tokens for one window. Once it is evaluated, it knows what may come next."""

    memory: Memory
    token: int
    position: int = 0
    parent_row: int = -1
    children: dict[int, "Prefix"] = field(default_factory=dict)
    row: int = -1  # in the key-value cache
    state: np.ndarray = field(default_factory=lambda: np.empty(0))  # the decoder's last
    shortlist: np.ndarray = field(default_factory=lambda: np.empty(0))

    @property
    def is_evaluated(self) -> bool:
        return bool(len(self.state))


class EnglishDecoder:
    def __init__(self, folder: Path, text: Decoder) -> None:
        self.text, self.output = text, OutputLayer(folder)
        self.prompt = text.prompt("en")
        self.memory_scales = np.load(folder / "memory_scales.npy")
        self._memory = Session(folder / "memory.onnx")
        self.graphs = [Session(folder / f"layer{n}.onnx") for n in range(2 * len(self.memory_scales) + 1)]

    def memory(self, states: np.ndarray) -> Memory:
        return self._memory.run({"states": states})

    def languages(self, root: Prefix) -> dict[str, float]:
        """The probability of each language, from an evaluated root."""
        values = self.output.log_probabilities(root.state, np.array(list(self.text.languages.values())))
        return dict(zip(self.text.languages, np.exp(values).tolist(), strict=True))


class PrefixTree:
    """The prefixes that have been tried for some windows, and their self-attention keys and values."""

    def __init__(self, decoder: EnglishDecoder) -> None:
        self._decoder, self._pending, self._parents = decoder, list[Prefix](), list[int]()
        self.cache = np.empty((len(decoder.memory_scales), 128, decoder.memory_scales.shape[1]), np.float32)

    def _add(self, prefix: Prefix) -> Prefix:
        prefix.row = len(self._parents)
        self._parents.append(prefix.parent_row)
        self._pending.append(prefix)
        return prefix

    def root(self, states: np.ndarray) -> Prefix:
        """Add a window, and return its prefix of the prompt's first token."""
        return self._add(Prefix(self._decoder.memory(states), self._decoder.prompt[0]))

    def path(self, prefix: Prefix, tokens: Sequence[int]) -> list[Prefix]:
        """The prefixes that the tokens make of this one. Those that are new wait for `evaluate`."""
        prefixes = []
        for token in tokens:
            if token not in prefix.children:
                prefix.children[token] = self._add(
                    Prefix(prefix.memory, token, prefix.position + 1, prefix.row)
                )
            prefixes.append(prefix := prefix.children[token])
        return prefixes

    def evaluate(self) -> None:
        """Run the decoder once, on all the new prefixes."""
        prefixes, self._pending = self._pending, []
        if not prefixes:
            return
        decoder, first, parents = self._decoder, prefixes[0].row, np.array(self._parents)
        if len(parents) > self.cache.shape[1]:
            larger = np.empty((len(self.cache), 3 * len(parents), self.cache.shape[2]), np.float32)
            larger[:, :first], self.cache = self.cache[:, :first], larger
        runs = [list(run) for _, run in groupby(prefixes, lambda prefix: id(prefix.memory))]
        windows = [(run[0].memory, slice(run[0].row - first, run[-1].row - first + 1)) for run in runs]
        x = decoder.text.embedded([p.token for p in prefixes], [p.position for p in prefixes])
        (projected,) = decoder.graphs[0].run({"x": x})
        for layer, scales in enumerate(decoder.memory_scales):
            context = self_attention(projected, self.cache[layer], parents, first)
            x, queries = decoder.graphs[2 * layer + 1].run({"x": x, "context": context})
            for memory, rows in windows:
                cross_attention(queries[rows], memory[layer], scales, context[rows])
            x, projected = decoder.graphs[2 * layer + 2].run({"x": x, "context": context})
        for prefix, state, rough_logits in zip(prefixes, x, projected, strict=True):
            prefix.state = state
            if prefix.position + 1 >= len(decoder.prompt):
                prefix.shortlist = decoder.output.shortlist(rough_logits)
