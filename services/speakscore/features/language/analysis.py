"""What the language families share: an answer's tokens, and what the encoder makes of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speakscore.features.language.encoder import word_encoder
from speakscore.features.language.tagger import Tags, tag
from speakscore.features.language.tokens import MIN_TOKENS, Token, tokenise
from speakscore.languages.echo import echoed_words
from speakscore.languages.en import LANGUAGE
from speakscore.records import MeasureWords, Span, Task, Word

_PHRASE_TOKENS = 6


@dataclass(frozen=True)
class LanguageAnalysis:
    tokens: Sequence[Token]
    allowed_s: float | None = None  # the time that the task allowed
    whole: tuple["LanguageAnalysis", slice] | None = None  # for a span: its answer, and its place there

    @cached_property
    def states(self) -> np.ndarray:
        if self.whole:
            return self.whole[0].states[self.whole[1]]
        return word_encoder().encode([token.text for token in self.tokens])

    @cached_property
    def tags(self) -> Tags:
        return self.whole[0].tags[self.whole[1]] if self.whole else tag(self.tokens, self.states)

    @property
    def word_count(self) -> int:
        return sum(token.counts for token in self.tokens)

    def within(self, span: Span) -> "LanguageAnalysis | None":
        """A span's words, judged in the context of the whole answer. None where none of them counts."""
        middles_s = [token.word.middle_s for token in self.tokens]
        place = slice(bisect_left(middles_s, span.start_s), bisect_right(middles_s, span.end_s))
        part = LanguageAnalysis(self.tokens[place], None, (self, place))
        return part if part.word_count else None

    def telling_phrases(self, values: np.ndarray) -> MeasureWords:
        """The runs of a few words in which `values`, one for each token, sum highest and lowest."""
        sums = np.convolve(values, np.ones(min(_PHRASE_TOKENS, len(values))), "valid")
        runs = (
            self.tokens[start : start + _PHRASE_TOKENS] for start in (int(sums.argmax()), int(sums.argmin()))
        )
        return MeasureWords(*(word_indices(run) for run in runs))


def word_indices(tokens: Sequence[Token]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(token.index for token in tokens if token.counts))


def analyse(words: Sequence[Word], task: Task) -> LanguageAnalysis | None:
    """None unless these are enough of a speaker's own words, in English."""
    if task.language != LANGUAGE.code or task.text or task.choices or task.around_blank:
        return None
    prompt = task.prompt or ""
    echoed = echoed_words([word.text for word in words], prompt, LANGUAGE)
    analysis = LanguageAnalysis(tokenise(words, echoed, prompt), task.answer_s)
    return analysis if analysis.word_count >= MIN_TOKENS else None
