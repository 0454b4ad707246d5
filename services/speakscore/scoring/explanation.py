"""Says in words what raised and lowered an answer's scores."""

from collections.abc import Mapping, Sequence

from speakscore.result import Explanation, ReadWord, SpokenWord

_MIN_EFFECT = 0.005  # as a share of the scale
_MAX_REASONS = 3
_WEAK_WORD = 8.0
_MAX_WEAK_WORDS = 5


def explain(effects: Mapping[str, float], words: Sequence[ReadWord | SpokenWord]) -> Explanation:
    ranked = sorted(effects, key=lambda label: -abs(effects[label]))
    weak = sorted(
        (word.score, word.text) for word in words if word.score is not None and word.score < _WEAK_WORD
    )
    return Explanation(
        raised=[label for label in ranked if effects[label] > _MIN_EFFECT][:_MAX_REASONS],
        lowered=[label for label in ranked if effects[label] < -_MIN_EFFECT][:_MAX_REASONS],
        weakest_words=list(dict.fromkeys(text.strip('.,;:!?"“”') for _, text in weak))[:_MAX_WEAK_WORDS],
    )
