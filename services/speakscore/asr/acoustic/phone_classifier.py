"""The phone classifier: which sound was said for each aligned phone, and how strongly it was stressed."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from speakscore.asr.acoustic.files import phone_classifier_file
from speakscore.asr.acoustic.segments import Segments
from speakscore.inference.onnx_session import Session

INPUTS = ("states", "posteriors", "phones", "cues")


@dataclass(frozen=True)
class Classified:
    """The classifier's output, with a row for each segment."""

    said: np.ndarray  # the log probability of each phone class; that of silence means that none was said
    stress: np.ndarray  # logits, to be compared among the vowels of a word
    log_odds: np.ndarray  # that the expected phone was said


class PhoneClassifier:
    def __init__(self, model: bytes) -> None:
        self._session = Session(model)

    def __call__(self, segments: Segments) -> Classified:
        said, stress = self._session.run({name: getattr(segments, name) for name in INPUTS})
        is_expected = segments.phones[:, None] == np.arange(said.shape[1])
        others = np.log(np.exp(said).sum(axis=1, where=~is_expected) + 1e-9)
        return Classified(said, stress, said[is_expected] - others)


@cache
def shipped_phone_classifier(feature_version: int) -> PhoneClassifier:
    return PhoneClassifier(phone_classifier_file(feature_version).read_bytes())
