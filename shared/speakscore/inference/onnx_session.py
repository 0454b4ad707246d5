"""Runs an ONNX graph."""

import ctypes
import os
import time
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

# ONNX Runtime reports on its use to its makers, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from onnxruntime.datasets import get_example

from speakscore.errors import SpeakscoreError
from speakscore.inference import cores
from speakscore.inference.loading import loaded_once
from speakscore.preemption import checkpoint

# ONNX Runtime would keep the memory of its largest run for good. Taking it anew for each run is slower.
_RELEASE_EVERY_S = 3.0
_SHRINK_ARENA = onnxruntime.RunOptions()
_SHRINK_ARENA.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
_TRIM_HEAP = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)  # glibc keeps what was freed, too


def _share_one_arena() -> None:
    """Give all sessions one memory arena. They then need no more than the runs in progress do."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    no_doubling = onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1})
    onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place), no_doubling)


_share_one_arena()


def _on_gpu(model: Path | bytes, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    provider = "CUDAExecutionProvider"
    if provider not in onnxruntime.get_available_providers():
        raise SpeakscoreError("SPEAKSCORE_DEVICE=cuda needs onnxruntime-gpu in place of onnxruntime.")
    onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip installed them
    options.log_severity_level = 3  # it warns that shapes are worked out on the processor
    # Each window has a length of its own, for which cuDNN would otherwise try every algorithm.
    session = onnxruntime.InferenceSession(
        model, options, [(provider, {"cudnn_conv_algo_search": "HEURISTIC"})]
    )
    if provider not in session.get_providers():  # it would run on the processor, and only warn
        raise SpeakscoreError("SPEAKSCORE_DEVICE=cuda, but CUDA cannot be used. The cause is above.")
    return session


def prepack(model: Path) -> None:
    """Move a model's weights to a file beside it, with a copy in the layout of this processor's kernels.

    Sessions then map that file, so that processes share the weights. A processor with another layout packs
    them anew, in its own memory. The graph is saved unoptimised, so it gives the same results everywhere.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # so that a fork stays safe
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(model)
    weights = model.with_suffix(".weights").name
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", weights)
    options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
    onnxruntime.InferenceSession(model.read_bytes(), options, ["CPUExecutionProvider"])


def _loaded(model: Path | bytes, threads: int, device: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.intra_op_num_threads = threads
    # Spinning threads would take the cores from the next graph, and a plan for each length would pile up.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False
    if device == "cuda":
        session = _on_gpu(model, options)
    else:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session._model_bytes = None  # kept only for a change of device
    _TRIM_HEAP(0)  # loading frees a copy of the weights
    return session


@cache
def _smallest_session() -> onnxruntime.InferenceSession:
    return _loaded(Path(get_example("mul_1.onnx")), 1, "cpu")


def release_memory() -> None:
    """Give back to the system what the arena and the heap hold unused. Only a run can shrink the arena."""
    Session.released_at = time.monotonic()
    _smallest_session().run(None, {"X": np.zeros((3, 2), np.float32)}, _SHRINK_ARENA)
    _TRIM_HEAP(0)


class Session:
    """A graph that runs on the caller's thread. A `large` one takes a second thread whenever a core is idle.

    It takes no more, since ONNX Runtime rounds a convolution otherwise once a thread's share of it is small,
    and a result must not depend on the load.
    """

    released_at = time.monotonic()  # for all sessions, as they share the arena

    def __init__(self, model: Path | bytes, device: str = "cpu", large: bool = False) -> None:
        self._session, self._device = _loaded(model, 1, device), device
        self._on_two_threads = loaded_once(partial(_loaded, model, 2, device)) if large else None
        self.inputs: list[str] = [graph_input.name for graph_input in self._session.get_inputs()]

    def hold(self, array: np.ndarray) -> onnxruntime.OrtValue:
        """Copy an array to the device once, for use as an input of many runs."""
        return onnxruntime.OrtValue.ortvalue_from_numpy(array, self._device)

    def run(
        self, inputs: Mapping[str, np.ndarray | onnxruntime.OrtValue], one_thread: bool = False
    ) -> list[np.ndarray]:
        checkpoint()
        if time.monotonic() - Session.released_at > _RELEASE_EVERY_S:
            release_memory()
        if self._on_two_threads and not one_thread:
            with cores.second_core() as is_idle:
                if is_idle:
                    return self._on_two_threads().run(None, inputs)
        return self._session.run(None, inputs)
