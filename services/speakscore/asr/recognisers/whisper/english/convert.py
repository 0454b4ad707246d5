"""Converts the default checkpoint, once, to the files of the English model.

The decoder's matrix products are ONNX graphs. The attention between them is compiled, so a layer has two.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from speakscore.asr.recognisers.whisper.convert import fetch, prepack_graphs, read_weights, write_encoder
from speakscore.asr.recognisers.whisper.encoder import PortableEncoder
from speakscore.asr.recognisers.whisper.english.numerals import numeral_tokens
from speakscore.inference.conversion import converted_once

STATISTICS = Path(__file__).with_name("statistics.safetensors")  # from `recipes.decoder_statistics`
_CONVERSION = 3  # raise it when the converted files change
_LATIN = re.compile(r"[\x00-\u017f‘’“”–—…€]*")


def _token_tables(checkpoint: Path) -> dict[str, np.ndarray]:
    """The `vocabulary` is the ids that may be written: those in the Latin script, and last the end token."""
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    suppressed = set(json.loads((checkpoint / "generation_config.json").read_bytes())["suppress_tokens"])
    end_token = tokenizer.get_vocab()["<|endoftext|>"]
    texts = tokenizer.decode_batch([[token] for token in range(end_token + 1)])
    vocabulary = [n for n, text in enumerate(texts) if n not in suppressed and _LATIN.fullmatch(text)]
    return {"vocabulary": np.array(vocabulary), **numeral_tokens(texts)}


def _convert(model: str, folder: Path) -> None:
    from speakscore.asr.recognisers.whisper.english.graphs import (
        PortableEncoderGraph,
        write_layer_graphs,
        write_memory_graph,
    )

    checkpoint = fetch(model)
    write_encoder(
        checkpoint, folder, PortableEncoderGraph(read_weights(checkpoint, "encoder")), PortableEncoder
    )
    weights = read_weights(checkpoint, "decoder")
    statistics: Mapping[str, np.ndarray] = {n: a.astype(np.float32) for n, a in load_file(STATISTICS).items()}
    embeddings, tables = weights["embed_tokens.weight"], _token_tables(checkpoint)
    with threadpool_limits(1):  # or rounding, and so every later score, would depend on the cores
        tables["memory_scales"] = write_memory_graph(folder / "memory.onnx", weights, statistics)
        write_layer_graphs(folder, weights, statistics, tables["vocabulary"])
    tables["embedding_scales"] = np.abs(embeddings).max(axis=1) / 127
    tables["embeddings"] = np.round(embeddings / tables["embedding_scales"][:, None]).astype(np.int8)
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", table)
    prepack_graphs(folder)


def converted(model: str) -> Path:
    identity = "English decoder", _CONVERSION, model, hashlib.sha256(STATISTICS.read_bytes()).hexdigest()
    return converted_once(f"{model}-english", identity, lambda folder: _convert(model, folder))
