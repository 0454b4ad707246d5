"""Japanese answers: recordings synthesised by Open JTalk in the voice Mei, and constructed recognitions."""

from pathlib import Path

import numpy as np

from speakscore.asr.alignment.morae import Posteriorgram, with_morae
from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.kana import PHONES, phones_of
from speakscore.records import Recognition, Signal, Task
from tests.support.measured import evenly, recognised

_BLANK = len(PHONES)


def recording(name: str) -> bytes:
    return (Path(__file__).parent / f"{name}.opus").read_bytes()


def posteriorgram(kana: str) -> Posteriorgram:
    """The posteriors of a model that is sure of these sounds. A space is a pause."""
    classes = [
        number
        for phrase in kana.split()
        for number in [
            *(n for p in phones_of(phrase) for n in (PHONES.index(p), _BLANK, _BLANK)),
            *[_BLANK] * 25,
        ]
    ]
    return Posteriorgram(np.log(np.eye(_BLANK + 1)[classes] * 0.9999 + 3e-6), np.arange(len(classes)))


def heard(transcript: str, kana: str | None, task: Task) -> Recognition:
    """A recognition with this transcript. With `kana`, the aligner has run on those sounds."""
    words = evenly(" ".join(LANGUAGE.split(transcript)))
    recognition = recognised(words, text=transcript, signal=Signal(words[-1].end_s, -20, 40))
    return with_morae(recognition, posteriorgram(kana), task) if kana else recognition
