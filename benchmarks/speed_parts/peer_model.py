"""Writes a checkpoint as faster-whisper loads it: python -m benchmarks.speed_parts.peer_model MODEL FOLDER"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from speakscore.asr.recognisers.whisper.convert import Weights, fetch, read_weights


def _set_linear(spec: Any, weights: Weights, *names: str) -> None:
    matrices = [weights[f"{name}.weight"] for name in names]
    biases = [
        weights.get(f"{n}.bias", np.zeros(len(m), np.float32)) for n, m in zip(names, matrices, strict=True)
    ]
    spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)


def _set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _set_stack(spec: Any, weights: Weights) -> None:
    spec.position_encodings.encodings = weights["embed_positions.weight"]
    _set_norm(spec.layer_norm, weights, "layer_norm")
    for index, layer in enumerate(spec.layer):
        name = f"layers.{index}"
        _set_norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        _set_linear(layer.self_attention.linear[0], weights, *(f"{name}.self_attn.{p}_proj" for p in "qkv"))
        _set_linear(layer.self_attention.linear[1], weights, f"{name}.self_attn.out_proj")
        _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        _set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        if hasattr(layer, "attention"):
            _set_norm(layer.attention.layer_norm, weights, f"{name}.encoder_attn_layer_norm")
            for linear, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                _set_linear(linear, weights, *(f"{name}.encoder_attn.{part}_proj" for part in parts))


def write_ctranslate2(checkpoint: Path, folder: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    generation = json.loads((checkpoint / "generation_config.json").read_bytes())
    layer_count, head_count = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layer_count, head_count)
    encoder, decoder = read_weights(checkpoint, "encoder"), read_weights(checkpoint, "decoder")
    _set_linear(spec.encoder.conv1, encoder, "conv1")
    _set_linear(spec.encoder.conv2, encoder, "conv2")
    _set_stack(spec.encoder, encoder)
    _set_stack(spec.decoder, decoder)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = decoder["embed_tokens.weight"]
    ids = Tokenizer.from_file(str(checkpoint / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    spec.register_vocabulary(tokens + [f"<|{i * 0.02:.2f}|>" for i in range(config["vocab_size"] - len(ids))])
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads") or [
        (layer, head) for layer in range(layer_count // 2, layer_count) for head in range(head_count)
    ]
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))
    shutil.copyfile(checkpoint / "tokenizer.json", folder / "tokenizer.json")


if __name__ == "__main__":
    write_ctranslate2(fetch(sys.argv[1]), Path(sys.argv[2]))
