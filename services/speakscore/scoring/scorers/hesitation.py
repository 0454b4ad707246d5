"""Time lost between an answer's spans, which a model of single spans cannot see."""

from itertools import pairwise

import numpy as np

from speakscore.records import Recognition, Word

_SENTENCE_BREAK_S = 1.5  # a pause between sentences is hesitation only beyond this


def _excess_pause_s(before: Word, after: Word, allowed_s: float = _SENTENCE_BREAK_S) -> float:
    return max(0.0, after.start_s - before.end_s - allowed_s)


def long_breaks_s(recognition: Recognition) -> float:
    """Seconds per word by which the pauses between spans exceed a sentence break."""
    words = recognition.words
    starts_s = [span.start_s for span in recognition.spans]
    span_numbers = np.searchsorted(starts_s, [word.middle_s for word in words], "right")
    borders = np.flatnonzero(np.diff(span_numbers))
    return sum(_excess_pause_s(words[last], words[last + 1]) for last in borders) / len(words)


def breaks_and_repeats_s(recognition: Recognition) -> float:
    """Seconds per word lost to repeated words, and to pauses between spans other than sentence breaks."""
    ends_s, total_s = {span.end_s for span in recognition.spans}, 0.0
    for before, after in pairwise(recognition.words):
        said = before.text.rstrip(",").casefold()
        # A text or a row of digits may well hold a word twice.
        if not recognition.text_alignment and said.isalpha() and said == after.text.rstrip(",.?!").casefold():
            total_s += after.start_s - before.start_s
        elif before.end_s in ends_s:
            within_sentence = before.text[-1].isalnum() and not after.text[0].isupper()
            total_s += _excess_pause_s(before, after, 0 if within_sentence else _SENTENCE_BREAK_S)
    return total_s / len(recognition.words)
