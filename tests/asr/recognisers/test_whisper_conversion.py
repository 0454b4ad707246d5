import json
import shutil

import numpy as np
import psutil
import pytest
from ml_dtypes import bfloat16
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidProtobuf
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from speakscore.asr.recognisers.base import RecogniserError
from speakscore.asr.recognisers.whisper import Whisper, convert
from speakscore.asr.stage import warm
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE
from speakscore.sample import SAMPLE

SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """whisper-tiny in two shards of bfloat16, with a larger teacher's alignment heads."""
    source, folder = convert.fetch("openai/whisper-tiny"), tmp_path / "checkpoint"
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    weights = load_file(source / "model.safetensors")
    index = {name: SHARDS[number % 2] for number, name in enumerate(weights)}
    for shard in SHARDS:
        save_file(
            {name: w.astype(bfloat16) for name, w in weights.items() if index[name] == shard}, folder / shard
        )
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
    generation = json.loads((folder / "generation_config.json").read_text())
    (folder / "generation_config.json").write_text(
        json.dumps(generation | {"alignment_heads": [[1, 0], [25, 6]]})
    )
    monkeypatch.setenv("SPEAKSCORE_MODEL_DIR", str(tmp_path / "models"))
    return folder


def test_a_sharded_distilled_checkpoint_converted_for_a_gpu_transcribes(checkpoint, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SPEAKSCORE_DEVICE", "cuda")  # the float graphs, which a processor can run too
        folder = convert.converted(str(checkpoint))
    assert max(path.stat().st_size for path in folder.glob("*.onnx")) < 1e6  # whatever the weights' size
    words = Whisper(folder).transcribe(find_speech(decode(SAMPLE.read_bytes())), LANGUAGE).words
    assert "weather" in [word.text for word in words]
    assert (np.diff([word.start_s for word in words]) >= 0).all() and words[-1].end_s > 5

    (checkpoint / SHARDS[1]).unlink()
    with pytest.raises(RecogniserError, match=f"lacks {SHARDS[1]}"):
        convert.fetch(str(checkpoint))


def test_the_converted_model_does_not_depend_on_the_number_of_threads(tmp_path, monkeypatch):
    silences = []
    for threads in (1, 2):
        monkeypatch.setenv("SPEAKSCORE_MODEL_DIR", str(tmp_path / str(threads)))
        with threadpool_limits(threads):
            silences.append((convert.converted("openai/whisper-tiny") / "silence.npy").read_bytes())
    assert silences[0] == silences[1]


def test_a_damaged_encoder_is_found_before_the_first_answer(checkpoint):
    (convert.converted(str(checkpoint)) / "encoder.onnx").write_bytes(b"cut")
    with pytest.raises(InvalidProtobuf):
        warm(f"whisper:{checkpoint}")


def test_prepacked_weights_are_mapped_and_give_the_same_words(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEAKSCORE_MODEL_DIR", str(tmp_path / "prepacked"))
    folder = convert.converted("openai/whisper-tiny")
    monkeypatch.setenv("SPEAKSCORE_MODEL_DIR", str(tmp_path / "plain"))
    monkeypatch.setattr(convert, "prepack", lambda _: None)
    prepacked, plain = Whisper(folder), Whisper(convert.converted("openai/whisper-tiny"))
    speech = find_speech(decode(SAMPLE.read_bytes()))
    assert prepacked.transcribe(speech, LANGUAGE).words == plain.transcribe(speech, LANGUAGE).words
    if psutil.LINUX:
        mapped = {area.path for area in psutil.Process().memory_maps()}
        assert {str(folder / f"{name}.weights") for name in ("encoder", "memory", "step")} <= mapped
