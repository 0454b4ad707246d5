from itertools import count

import numpy as np

from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.models.bundle import shipped_bundles
from speakscore.preemption import at_checkpoints
from speakscore.records import Task, pack
from speakscore.runtime.pipeline import extract
from speakscore.sample import SAMPLE, SAMPLE_TEXT


def test_an_answer_and_those_that_interrupt_it_come_out_as_they_do_alone():
    recipe, samples = shipped_bundles()["en"].manifest.recipe, decode(SAMPLE.read_bytes())
    long = encoded(np.tile(samples, 5)), Task(text=" ".join([SAMPLE_TEXT] * 5)), recipe
    short = encoded(samples[:24_000]), Task(text="I like"), recipe
    checkpoints, interruptions = count(), []

    def interrupt():
        if next(checkpoints) % 9 == 0:
            with at_checkpoints(None):
                interruptions.append(pack(extract(*short)))

    with at_checkpoints(interrupt):
        interrupted = pack(extract(*long))
    assert interrupted == pack(extract(*long))
    assert len(interruptions) > 10 and set(interruptions) == {pack(extract(*short))}
