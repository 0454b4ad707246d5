"""Fetches a Whisper checkpoint and converts it, once, to an ONNX encoder and a CTranslate2 decoder."""

import hashlib
import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock

from speakscore import hub
from speakscore.asr.recogniser import RecogniserError
from speakscore.asr.speech import FRAME_SAMPLES, find_speech
from speakscore.asr.whisper.encoder import ALL_FRAMES, Encoder, on_gpu
from speakscore.audio import decode
from speakscore.sample import SAMPLE
from speakscore.speech_settings import SpeechSettings

_CONVERSION = 1  # raise it when the converted files change
_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
Weights = Mapping[str, np.ndarray]


def fetch(model: str) -> Path:
    """The folder of a checkpoint, given that folder or its name on the Hugging Face hub."""
    folder = hub.fetch(model, _FILES)
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise RecogniserError(f"The Whisper checkpoint {model!r} lacks {', '.join(missing)}.")
    return folder


def _weights(checkpoint: Path, part: str) -> Weights:
    from safetensors import safe_open

    prefix = f"model.{part}."
    with safe_open(checkpoint / "model.safetensors", "np") as file:
        names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
        return {name.removeprefix(prefix): file.get_tensor(name).astype(np.float32) for name in names}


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


def write_ctranslate2(checkpoint: Path, folder: Path, with_encoder: bool = False) -> None:
    """With the encoder, the folder is a whole model, such as faster-whisper loads."""
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads((checkpoint / "config.json").read_bytes())
    generation = json.loads((checkpoint / "generation_config.json").read_bytes())
    layer_count, head_count = config["decoder_layers"], config["decoder_attention_heads"]
    # CTranslate2 cannot load a model without an encoder, so one layer of it stays.
    encoder_layers = config["encoder_layers"] if with_encoder else 1
    spec = WhisperSpec(encoder_layers, config["encoder_attention_heads"], layer_count, head_count)
    encoder, decoder = _weights(checkpoint, "encoder"), _weights(checkpoint, "decoder")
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


def _write_encoder(checkpoint: Path, folder: Path, quantised: bool) -> None:
    from speakscore.asr.whisper.encoder_graph import encoder_graph

    config = json.loads((checkpoint / "config.json").read_bytes())
    weights = _weights(checkpoint, "encoder")
    graph = encoder_graph(weights, config["encoder_layers"], config["encoder_attention_heads"], quantised)
    (folder / "encoder.onnx").write_bytes(graph)
    # What the encoder makes of the silence that follows speech. One thread, so that a fork stays safe.
    encoder = Encoder(folder, config["num_mel_bins"], SpeechSettings(threads=1, device="cpu"))
    speech = find_speech(decode(SAMPLE.read_bytes())).samples[: 100 * FRAME_SAMPLES]
    silence = encoder(speech, ALL_FRAMES - 100)[-1]
    silence[:130] = silence[130:260]
    np.save(folder / "silence.npy", silence.astype(np.float16))


def converted(model: str) -> Path:
    """The converted model's folder. Once it exists, no network is needed."""
    local = Path(model) / "model.safetensors"
    identity = (str(local.resolve()), local.stat().st_mtime_ns) if local.is_file() else model
    quantised = not on_gpu(SpeechSettings())  # the int8 operators run on processors only
    digest = hashlib.sha256(repr((_CONVERSION, identity, quantised)).encode()).hexdigest()[:10]
    folder = SpeechSettings().model_dir / f"{Path(model).name}-{digest}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.is_dir():
            checkpoint, draft = fetch(model), Path(scratch) / "model"
            print(f"Converting {model} (once)...", file=sys.stderr)
            write_ctranslate2(checkpoint, draft)
            _write_encoder(checkpoint, draft, quantised)
            draft.rename(folder)
    return folder
