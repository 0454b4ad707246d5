"""Real recordings through the whole pipeline, with the shipped models."""

from functools import cache

from recipes import sounds
from recipes.degrade import encoded
from speakscore.asr.acoustic.phone_model import shipped_phone_model
from speakscore.asr.alignment.encoder import Alignment
from speakscore.asr.alignment.gaps import with_gaps_decoded
from speakscore.asr.stage import default_whisper, with_task
from speakscore.audio.decoding import decode
from speakscore.models.bundle import find_bundle
from speakscore.records import FEATURE_VERSIONS, Task
from speakscore.runtime.pipeline import extract
from speakscore.sample import SAMPLE
from speakscore.scoring.stage import assess

SPEECH = decode(SAMPLE.read_bytes())


@cache
def spoken(text):
    return sounds.spoken(text, steady=True)


def talk():
    return spoken(". ".join(sounds.TALKS[0].split(". ")[:3]) + ".")


def realigned(window, redecode=None):
    """The transcript of a window whose hypotheses a test has changed. Gaps are decoded from `redecode`."""
    version = FEATURE_VERSIONS[-1]
    alignment = Alignment.of(default_whisper(version), shipped_phone_model(1), [window], version)
    return with_task(with_gaps_decoded(alignment, redecode) if redecode else alignment, Task(), False)


def recognise_and_measure(recording, model="en", **task):
    data = recording if isinstance(recording, bytes) else encoded(recording)
    return extract(data, Task(**task), find_bundle(model, "en").manifest.recipe)


def judge(recording, model="en", **task):
    return assess(*recognise_and_measure(recording, model, **task), Task(**task), find_bundle(model, "en"))


def values(result):
    return {trait: score.value for trait, score in result.scores.items()}


def flags(result):
    return [flag.code for flag in result.flags]
