"""How far scores move on a processor without AVX-512, as a second process is made to see it. Needs `cc`."""

import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.accuracy_parts.study import Study, scores, share, table
from recipes.utterances import Utterance
from speakscore.models.bundle import shipped_bundles
from speakscore.records import Task
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess

_LIMIT = 0.2


def _scores(utterances: Sequence[Utterance], with_text: bool) -> np.ndarray:
    bundle, results = shipped_bundles()["en"], []
    for utterance in utterances:
        data, task = (
            utterance.sentences[0].path.read_bytes(),
            Task(text=utterance.text if with_text else None),
        )
        results.append(assess(*extract(data, task, bundle.manifest.recipe), task, bundle))
    return scores(results)


def processors(study: Study) -> Iterator[str]:
    utterances = [
        Utterance((s,)) for s in replace(study, sentence_count=2 * study.sentence_count).sentences()
    ]
    with tempfile.TemporaryDirectory() as folder:
        library, source = f"{folder}/hide.so", Path(__file__).parents[1] / "hide_avx512.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        with (
            mock.patch.dict(os.environ, LD_PRELOAD=library),
            multiprocessing.get_context("spawn").Pool(1) as pool,
        ):
            hidden = [pool.apply(_scores, (utterances, with_text)) for with_text in (True, False)]
    rows = []
    for case, there in zip(("With the text", "Without it"), hidden, strict=True):
        changes = np.abs(there - _scores(utterances, case == "With the text")).max(axis=1)
        rows.append([case, share(changes <= _LIMIT), f"{changes.mean():.3f}", f"{changes.max():.2f}"])
    yield table(
        "Without AVX-512", ["Sentences", f"Every trait within {_LIMIT}", "Mean change", "Largest"], rows
    )
