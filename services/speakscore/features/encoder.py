"""Statistics of the recogniser's encoder, which the ASR stage has pooled for each span."""

from functools import cache

import numpy as np

from speakscore.errors import SpeakscoreError
from speakscore.features.segment import Family, Segment, Values


class NoEncoderError(SpeakscoreError):
    pass


@cache
def _names(count: int) -> tuple[str, ...]:
    return tuple(f"encoder_{index}" for index in range(count))


def measure(segment: Segment) -> Values:
    spans = [segment.span] if segment.span else segment.answer.recognition.spans
    rows = [span.encoder for span in spans if span.encoder is not None]
    if not rows:
        raise NoEncoderError("The `encoder` features need a Whisper recogniser; this one has no encoder.")
    durations_s = [max(span.end_s - span.start_s, 1e-3) for span in spans]
    mean = np.average(np.array(rows, np.float64), axis=0, weights=durations_s)
    return dict(zip(_names(len(mean)), mean.tolist(), strict=True))


FAMILY = Family(measure, readable=False)
