"""Opens one of the converted ONNX graphs."""

from pathlib import Path

import onnxruntime

from speakscore.asr.recogniser import RecogniserError
from speakscore.speech_settings import SpeechSettings


def on_gpu(settings: SpeechSettings) -> bool:
    if settings.device == "cuda" and "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise RecogniserError(
            "SPEAKSCORE_DEVICE=cuda needs the package onnxruntime-gpu in place of onnxruntime."
        )
    return settings.device == "cuda"


def open_session(path: Path, settings: SpeechSettings) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings.threads
    # Spinning threads would take the cores from the next graph, and a plan for each length would pile up.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False
    provider = "CUDAExecutionProvider" if on_gpu(settings) else "CPUExecutionProvider"
    return onnxruntime.InferenceSession(path, options, [provider])
