"""RoBERTa's lower layers, tuned to find errors: the state of each word, in several layers."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from speakscore.features.language.tokens import WEIGHTS
from speakscore.inference.conversion import converted_once
from speakscore.inference.cores import map_on_idle_cores
from speakscore.inference.hub import fetch
from speakscore.inference.loading import loaded_once
from speakscore.inference.onnx_session import Session

MODEL = "FacebookAI/roberta-base"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
LAYERS = (4, 6, 8, 10)  # whose states are given; those above the last are not run
TAGGER = WEIGHTS / "tagger.safetensors"

_CONVERSION = 2  # raise it when the converted files change
_WINDOW_PIECES, _CONTEXT_PIECES = 192, 12


class _MergedWeights(Mapping[str, np.ndarray]):
    """The checkpoint's tensors with the low-rank updates added, read one at a time to spare memory."""

    def __init__(self, checkpoint: Path) -> None:
        self._file = safe_open(checkpoint / "model.safetensors", "numpy")
        self._updates = {name: array.astype(np.float32) for name, array in load_file(TAGGER).items()}

    def __getitem__(self, name: str) -> np.ndarray:
        tensor, module = self._file.get_tensor(f"roberta.{name}"), name.removesuffix(".weight")
        if f"{module}.up" not in self._updates:
            return tensor
        return tensor + self._updates[f"{module}.up"] @ self._updates[f"{module}.down"]

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix("roberta.") for name in self._file.keys())  # noqa: SIM118

    def __len__(self) -> int:
        return len(self._file.keys())


def _convert(folder: Path) -> None:
    from speakscore.features.text_encoder.bert import encoder_graph

    checkpoint = fetch(MODEL, FILES)
    weights, config = _MergedWeights(checkpoint), json.loads((checkpoint / "config.json").read_bytes())
    shutil.copyfile(checkpoint / "tokenizer.json", folder / "tokenizer.json")
    weights["embeddings.word_embeddings.weight"].astype("<f2").tofile(folder / "pieces.bin")
    positions = weights["embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
    np.save(folder / "positions.npy", positions + weights["embeddings.token_type_embeddings.weight"][0])
    (folder / "encoder.onnx").write_bytes(encoder_graph(weights, config, LAYERS, scale_by_row=True))


def converted() -> Path:
    """The converted encoder's folder. Once it exists, no network is needed."""
    identity = (_CONVERSION, LAYERS, hashlib.sha256(TAGGER.read_bytes()).hexdigest())
    return converted_once(MODEL, identity, _convert)


def model_text(token: str) -> str:
    """A spoken word as RoBERTa is given it, in training too."""
    return " " + (token.capitalize() if token.partition("'")[0] == "i" else token)


class WordEncoder:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer  # most answers are readings, which never need it

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._first, self._last = self._tokenizer.encode("").ids
        self._pieces = folder / "pieces.bin"
        self._positions = np.load(folder / "positions.npy")
        self._session = Session(folder / "encoder.onnx")

    def _embeddings(self, pieces: list[int]) -> np.ndarray:
        """Reads rows of the table from disk. A memory map would soon make all 77 MB of it resident."""
        size = 2 * self._positions.shape[1]
        with self._pieces.open("rb") as file:
            rows = b"".join(os.pread(file.fileno(), size, piece * size) for piece in pieces)
        return np.frombuffer(rows, "<f2").reshape(len(pieces), -1)

    def _window_states(self, pieces: list[int]) -> np.ndarray:
        embedded = self._embeddings([self._first, *pieces, self._last]) + self._positions[: len(pieces) + 2]
        return np.stack(self._session.run({"embedded": embedded[None]}), axis=2)[0, 1:-1]

    def encode(self, tokens: Sequence[str]) -> np.ndarray:
        """Words by `LAYERS` by width: the mean over each word's pieces. A long text is read in windows."""
        encoding = self._tokenizer.encode(
            [model_text(token) for token in tokens], is_pretokenized=True, add_special_tokens=False
        )
        pieces = encoding.ids

        def in_context(window: np.ndarray) -> np.ndarray:
            start = max(window[0] - _CONTEXT_PIECES, 0)
            return self._window_states(pieces[start : window[-1] + 1 + _CONTEXT_PIECES])[window - start]

        windows = np.array_split(np.arange(len(pieces)), -(-len(pieces) // _WINDOW_PIECES))
        states = map_on_idle_cores(in_context, windows)
        _, firsts, counts = np.unique(np.array(encoding.word_ids), return_index=True, return_counts=True)
        return np.add.reduceat(np.concatenate(states), firsts) / counts.astype(np.float32)[:, None, None]


@loaded_once
def word_encoder() -> WordEncoder:
    return WordEncoder(converted())
