"""Fetches a Whisper checkpoint and converts it, once, to ONNX graphs."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from speakscore.asr.recognisers.base import RecogniserError
from speakscore.asr.recognisers.whisper.encoder import ALL_FRAMES, Encoder
from speakscore.asr.vad import FRAME_SAMPLES, find_speech
from speakscore.audio.decoding import decode
from speakscore.inference import hub
from speakscore.inference.conversion import converted_once
from speakscore.inference.onnx_session import prepack
from speakscore.sample import SAMPLE
from speakscore.settings.speech import SpeechSettings

if TYPE_CHECKING:
    from speakscore.asr.recognisers.whisper.encoder_graph import EncoderGraph

_CONVERSION = 2  # raise it when older converted files will no longer do
_DESCRIPTIONS = ("config.json", "generation_config.json", "tokenizer.json")
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
Weights = Mapping[str, np.ndarray]


def _weight_files(checkpoint: Path) -> list[str]:
    if (checkpoint / _WEIGHTS).is_file() or not (checkpoint / _SHARD_INDEX).is_file():
        return [_WEIGHTS]
    shards = json.loads((checkpoint / _SHARD_INDEX).read_bytes())["weight_map"].values()
    return sorted({Path(shard).name for shard in shards})


def fetch(model: str) -> Path:
    """The folder of a checkpoint, given that folder or its name on the Hugging Face hub."""
    try:
        folder = hub.fetch(model, [_WEIGHTS])
    except hub.ModelFetchError as error:
        try:
            folder = hub.fetch(model, [_SHARD_INDEX])
        except hub.ModelFetchError:
            raise error from None
    files = [*_DESCRIPTIONS, *_weight_files(folder)]
    hub.fetch(model, files)
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise RecogniserError(f"The Whisper checkpoint {model!r} lacks {', '.join(missing)}.")
    return folder


def read_weights(checkpoint: Path, part: str) -> Weights:
    from safetensors import safe_open

    prefix, weights = f"model.{part}.", dict[str, np.ndarray]()
    for shard in _weight_files(checkpoint):
        with safe_open(checkpoint / shard, "np") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            weights |= {name.removeprefix(prefix): file.get_tensor(name).astype(np.float32) for name in names}
    return weights


def _write_decoder(checkpoint: Path, folder: Path, quantised: bool) -> None:
    from speakscore.asr.recognisers.whisper.decoder_graph import write_memory_graph, write_step_graph

    config = json.loads((checkpoint / "config.json").read_bytes())
    weights = read_weights(checkpoint, "decoder")
    for name, write in (("memory", write_memory_graph), ("step", write_step_graph)):
        shape = config["decoder_layers"], config["decoder_attention_heads"]
        write(folder / f"{name}.onnx", weights, *shape, quantised)
    for name in ("tokens", "positions"):
        np.save(folder / f"{name}.npy", weights[f"embed_{name}.weight"].astype(np.float16))


def write_encoder(checkpoint: Path, folder: Path, graph: "EncoderGraph", kind: type[Encoder]) -> None:
    """Fill an empty graph of the encoder's weights and save it, with its states for silence after speech."""
    from speakscore.asr.recognisers.whisper.encoder_graph import write_encoder_graph

    config = json.loads((checkpoint / "config.json").read_bytes())
    write_encoder_graph(
        folder / "encoder.onnx", graph, config["encoder_layers"], config["encoder_attention_heads"]
    )
    encoder = kind(folder, config["num_mel_bins"], SpeechSettings(device="cpu"))
    speech = find_speech(decode(SAMPLE.read_bytes())).samples[: 100 * FRAME_SAMPLES]
    # With more threads, rounding and so every later score would depend on the cores, and a fork be unsafe.
    with threadpool_limits(1):
        silence = encoder(speech, ALL_FRAMES - 100, one_thread=True)[-1]
    silence[:130] = silence[130:260]
    np.save(folder / "silence.npy", silence.astype(np.float16))


def prepack_graphs(folder: Path) -> None:
    for graph in folder.glob("*.onnx"):
        prepack(graph)


def converted(model: str) -> Path:
    """The converted model's folder. Once it exists, no network is needed."""
    local = Path(model) / _weight_files(Path(model))[0]
    identity = (str(local.resolve()), local.stat().st_mtime_ns) if local.is_file() else model
    quantised = SpeechSettings().device == "cpu"  # the int8 operators run on processors only

    def convert(folder: Path) -> None:
        from speakscore.asr.recognisers.whisper.encoder_graph import EncoderGraph

        checkpoint = fetch(model)
        for name in _DESCRIPTIONS:
            shutil.copyfile(checkpoint / name, folder / name)
        _write_decoder(checkpoint, folder, quantised)
        write_encoder(
            checkpoint, folder, EncoderGraph(read_weights(checkpoint, "encoder"), quantised), Encoder
        )
        if quantised:
            prepack_graphs(folder)

    return converted_once(model, (_CONVERSION, identity, quantised), convert)
