"""Range and level of the speaker's own vocabulary, in a spontaneous English answer."""

from collections import Counter
from collections.abc import Sequence

from speakscore.features.language.analysis import LanguageAnalysis, word_indices
from speakscore.features.language.family import language_family
from speakscore.features.language.tokens import Token
from speakscore.features.language.word_list import look_up
from speakscore.languages.en import LANGUAGE
from speakscore.records import Features, MeasureWords

_MINUTE_S = 60.0
_SHORTEST_S = 20.0  # a count is not extrapolated from less time
_HEAPS_EXPONENT = 0.7  # different words grow as this power of all words, in the corpus's tasks
_RECOGNISED_CONFIDENCE = 0.4  # below it, an uncommon word is often the recogniser's and not the speaker's
_TOP_LEVEL = 4  # B2; the corpus has too few words above it
_PRIOR_WORDS = 10  # of the lowest level, so that one word cannot carry a short answer


def different_words(tokens: Sequence[Token], allowed_s: float | None) -> float:
    """The most stems in any one minute, which more speech never lowers and repetition never raises."""
    in_minute: Counter[str] = Counter()
    first = most = 0
    for token in tokens:
        in_minute[LANGUAGE.stem(token.text)] += 1
        while token.word.start_s - tokens[first].word.start_s > _MINUTE_S:
            in_minute -= Counter([LANGUAGE.stem(tokens[first].text)])
            first += 1
        most = max(most, len(in_minute))
    time_s = min(max(allowed_s or _MINUTE_S, _SHORTEST_S), _MINUTE_S)
    return most * (_MINUTE_S / time_s) ** _HEAPS_EXPONENT


def rate(analysis: LanguageAnalysis) -> Features:
    own = [token for token in analysis.tokens if token.counts and not token.prompted]
    by_stem = {
        LANGUAGE.stem(token.text): (token, min(entry.level, _TOP_LEVEL))
        for token in own
        if token.word.confidence >= _RECOGNISED_CONFIDENCE and (entry := look_up(token.text))
    }
    levels = [level for _, level in by_stem.values()]
    return Features(
        {
            "different_words": different_words(own, analysis.allowed_s),
            "word_level": (sum(levels) + _PRIOR_WORDS) / (len(levels) + _PRIOR_WORDS),
        },
        measure_words={
            "word_level": MeasureWords(
                word_indices([token for token, level in by_stem.values() if level > 1])
            )
        },
    )


FAMILY = language_family(rate, ("different_words", "word_level"))
