from dataclasses import replace

import numpy as np
import pytest

from recipes.degrade import encoded
from speakscore.asr.stage import default_whisper
from speakscore.audio.decoding import decode
from speakscore.inference.cores import Cores
from speakscore.models.bundle import find_bundle
from speakscore.models.recipe import recipe_for
from speakscore.records import Task, pack
from speakscore.runtime.parallel import in_order
from speakscore.runtime.pipeline import extract
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.cores import sharing


def test_results_keep_their_order_and_do_not_pile_up_before_the_reader():
    items = iter(range(10_000))
    results = in_order(lambda number: -number, items, 2)
    assert [next(results) for _ in range(3)] == [0, -1, -2]
    assert (skipped := next(items)) < 200
    assert list(results) == [-number for number in range(3, 10_000) if number != skipped]


@pytest.mark.parametrize(
    ("task", "version"),
    [
        (Task(prompt="Which season?"), 2),
        (Task(text=" ".join([SAMPLE_TEXT] * 5)), 2),
        (Task(text=SAMPLE_TEXT), 1),
    ],
)
def test_idle_cores_change_no_bit_of_a_recognition_or_its_features(task, version):
    audio = encoded(np.tile(np.pad(decode(SAMPLE.read_bytes()), 8000), 5 if version == 2 else 1))
    recipe, results = replace(recipe_for(find_bundle(None, "en"), "en"), feature_version=version), []
    for count in (1, 4):
        with sharing(Cores(count, count)):
            results.append(pack(extract(audio, task, recipe)))
    assert results[0] == results[1]


@pytest.mark.parametrize("version", [1, 2])
def test_idle_cores_change_no_bit_of_the_encoders_states_at_any_length(version):
    encoder, speech = default_whisper(version).encoder, np.tile(decode(SAMPLE.read_bytes()), 6)
    for frames in [60, 115, 284, 285, 487, 562, *np.random.default_rng(version).integers(285, 1100, 3)]:
        states = []
        for count in (1, 8):
            with sharing(Cores(count, count)):
                states.append(encoder(speech[: frames * 320]))
        assert np.array_equal(*states), frames
