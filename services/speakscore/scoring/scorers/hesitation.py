"""Time lost between an answer's spans, which a model of single spans cannot see."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speakscore.records import Interval, Recognition, Word
from speakscore.result import Factor

_SENTENCE_BREAK_S = 1.5  # a pause between sentences is hesitation only beyond this


@dataclass(frozen=True)
class Hesitation:
    lost: list[Interval]
    word_count: int

    @property
    def per_word_s(self) -> float:
        return sum(interval.duration_s for interval in self.lost) / self.word_count

    def factor(self, label: str, cost: float) -> Factor:
        """Its part in a score from which `cost` points go for each second per word."""
        return Factor(
            label=label,
            points=cost * self.per_word_s,
            value=self.per_word_s,
            unit="s/word",
            usual=(0, 0),
            times=[(interval.start_s, interval.end_s) for interval in self.lost],
        )


def _pause_beyond(before: Word, after: Word, allowed_s: float = _SENTENCE_BREAK_S) -> list[Interval]:
    start_s = before.end_s + allowed_s
    return [Interval(start_s, after.start_s)] if after.start_s > start_s else []


def long_breaks(recognition: Recognition) -> Hesitation:
    """The time by which the pauses between spans exceed a sentence break."""
    words = recognition.words
    starts_s = [span.start_s for span in recognition.spans]
    borders = np.flatnonzero(np.diff(np.searchsorted(starts_s, [word.middle_s for word in words], "right")))
    return Hesitation([part for n in borders for part in _pause_beyond(words[n], words[n + 1])], len(words))


def breaks_and_repeats(recognition: Recognition) -> Hesitation:
    """The time lost to repeated words, and to pauses between spans other than sentence breaks."""
    ends_s, lost = {span.end_s for span in recognition.spans}, []
    for before, after in pairwise(recognition.words):
        said = before.text.rstrip(",").casefold()
        # A text or a row of digits may well hold a word twice.
        if not recognition.text_alignment and said.isalpha() and said == after.text.rstrip(",.?!").casefold():
            lost.append(Interval(before.start_s, after.start_s))
        elif before.end_s in ends_s:
            within_sentence = before.text[-1].isalnum() and not after.text[0].isupper()
            lost += _pause_beyond(before, after, 0 if within_sentence else _SENTENCE_BREAK_S)
    return Hesitation(lost, len(recognition.words))
