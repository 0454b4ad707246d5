"""Whisper's decoder and its tokenizer."""

import json
import re
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from speakscore.inference.loading import loaded_once
from speakscore.inference.onnx_session import Session
from speakscore.settings.speech import SpeechSettings

MAX_TOKENS = 440  # the decoder's context, less its prompt
_MULTILINGUAL_TOKENS = 51_865
_LANGUAGE = re.compile(r"<\|[a-z]{2,3}\|>")
_MASKED = np.float32(-1e9)


class Memory:
    """The cross-attention keys and values of the encoder's states. Each part has a row for each window."""

    def __init__(self, session: Session, parts: list[np.ndarray]) -> None:
        self._session, self._parts = session, parts
        self.window_count = len(parts[0])
        self.held = list(map(session.hold, parts))

    def of(self, windows: list[int]) -> "Memory":
        return Memory(self._session, [part[windows] for part in self._parts])


_KEPT: ContextVar[tuple["Decoder", Sequence[np.ndarray], Memory] | None] = ContextVar("kept", default=None)


@dataclass(frozen=True)
class DecoderStep:
    """The decoder's outputs for some tokens, with a row for each token."""

    logits: np.ndarray  # of the next token
    attention: Sequence[np.ndarray]  # for each layer: window by head by token by frame
    present: np.ndarray  # each layer's keys and values, for the self-attention of later tokens


def _alignment_heads(config: dict[str, Any], generation: dict[str, Any]) -> list[tuple[int, int]]:
    """Return the heads whose attention follows the words in time: by default, all of the later layers'.

    A distilled checkpoint may have kept its teacher's list, which then says nothing of its own layers.
    """
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    named = generation.get("alignment_heads")
    if named and all(layer < layers and head < heads for layer, head in named):
        return named
    return [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]


class Decoder:
    def __init__(self, folder: Path, settings: SpeechSettings) -> None:
        # The graphs load on first use, since the English decoder uses only the tokens from here.
        self._memory, self._step = (
            loaded_once(partial(Session, folder / f"{name}.onnx", settings.device, large=True))
            for name in ("memory", "step")
        )
        # Mapped, since most of the tokens never come up.
        self._tokens, self._positions = (
            np.asarray(np.load(folder / f"{n}.npy", "r")) for n in ("tokens", "positions")
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        config, generation = (
            json.loads((folder / f"{n}config.json").read_bytes()) for n in ("", "generation_")
        )
        self.band_count: int = config["num_mel_bins"]
        controls = {
            token.content: number for number, token in self._tokenizer.get_added_tokens_decoder().items()
        }
        self.end: int = controls["<|endoftext|>"]  # text tokens come before it
        codes = {name[2:-2]: number for name, number in controls.items() if _LANGUAGE.fullmatch(name)}
        self.languages = codes if config["vocab_size"] >= _MULTILINGUAL_TOKENS else {}
        self.suppressed_tokens: list[int] = generation.get("suppress_tokens") or []
        self.begin_suppressed_tokens: list[int] = generation.get("begin_suppress_tokens") or []
        self._layer_count = config["decoder_layers"]
        self.alignment_heads = _alignment_heads(config, generation)

    def embedded(
        self, ids: Sequence[int] | np.ndarray, positions: Sequence[int] | np.ndarray | int
    ) -> np.ndarray:
        return self._tokens[ids].astype(np.float32) + self._positions[positions]

    def prompt(self, language_code: str) -> list[int]:
        # The language is fixed, or Whisper may write accented speech in the speaker's own language.
        task = f"<|{language_code}|><|transcribe|>" if self.languages else ""
        return self._tokenizer.encode(
            f"<|startoftranscript|>{task}<|notimestamps|>", add_special_tokens=False
        ).ids

    def ids(self, text: str) -> list[int]:
        # With a space inside `<|`, the text cannot spell a control token.
        return self._tokenizer.encode(text.replace("<|", "< |"), add_special_tokens=False).ids

    def text(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids))

    def memory(self, windows: Sequence[np.ndarray], keep: bool = False) -> Memory:
        """Compute the cross-attention keys and values of windows of equal length.

        With `keep`, this thread's next call can reuse them, as word timing does after a search.
        """
        kept = _KEPT.get()
        if kept and kept[0] is self and np.array_equal(kept[1], windows):
            memory = kept[2]
        else:
            memory = Memory(self._step(), self._memory_parts(windows))
        _KEPT.set((self, windows, memory) if keep else None)
        return memory

    def _memory_parts(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        stacks: list[np.ndarray] = []
        for number, states in enumerate(windows):
            parts = self._memory().run({"states": states})
            stacks = stacks or [np.empty((len(windows), *part.shape), part.dtype) for part in parts]
            for stack, part in zip(stacks, parts, strict=True):
                stack[number] = part
        return stacks

    def step(
        self,
        memory: Memory,
        ids: np.ndarray,
        positions: np.ndarray | int,
        visible: np.ndarray,
        past: np.ndarray | None = None,
    ) -> DecoderStep:
        """Run the decoder on new tokens, which are divided equally among the windows, in order.

        `visible` is the self-attention mask: which past and new tokens each new token may attend to.
        """
        tokens = self.embedded(ids, positions)
        if past is None:
            past = np.empty((2 * self._layer_count, 0, tokens.shape[1]), np.float32)
        inputs = [tokens[None], (~visible * _MASKED)[None, None], *past[:, None], *memory.held]
        logits, *rest = self._step().run(dict(zip(self._step().inputs, inputs, strict=True)))
        return DecoderStep(logits[0], rest[: self._layer_count], np.concatenate(rest[self._layer_count :]))

    def prefill(self, memory: Memory, ids: Sequence[int]) -> DecoderStep:
        """Run the decoder on the same token sequence for each window, in one step."""
        count = memory.window_count
        visible = np.kron(np.eye(count, dtype=bool), np.tri(len(ids), dtype=bool))
        return self.step(memory, np.tile(ids, count), np.tile(np.arange(len(ids)), count), visible)
