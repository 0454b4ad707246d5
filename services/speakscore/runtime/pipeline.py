"""The stages one after another, in this process."""

from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import AudioError, decode
from speakscore.features.stage import measure
from speakscore.records import Fault, Features, Recipe, Recognition, Task


def extract(data: bytes, task: Task, recipe: Recipe) -> tuple[Recognition, Features]:
    try:
        samples = decode(data)
    except AudioError as error:
        return Recognition(fault=Fault(error.code, error.detail)), Features()
    recognition = recognise_samples(samples, task, recipe)
    return recognition, measure(recognition, task, recipe, lambda: samples)
