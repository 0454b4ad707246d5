"""The words of an answer that only repeat its prompt. They are evidence of no language ability."""

from speakscore.features.segment import Segment
from speakscore.languages.echo import echoed_words


def echoed_indices(segment: Segment) -> frozenset[int]:
    """Indices into `segment.words`. The topic and the samples are not shown, so they cannot be echoed."""
    words = [word.text for word in segment.words]
    return echoed_words(words, segment.answer.task.prompt or "", segment.language)
