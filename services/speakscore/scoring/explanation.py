"""Says what raised and lowered an answer's scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from speakscore.result import Explanation, Factor, ReadWord, Score, SpokenWord, TraitExplanation
from speakscore.scoring.scorers.base import WEAK_WORD

_MIN_EFFECT = 0.005  # as a share of the scale
_MAX_REASONS = 3
_MAX_WEAK_WORDS = 5
_OTHER = "all other measures"


def _width(score: Score) -> float:
    return score.scale[1] - score.scale[0]


def _rounded(factor: Factor) -> Factor:
    return factor.model_copy(
        update={
            "points": round(factor.points, 2),
            "value": factor.value and round(factor.value, 3),
            "usual": factor.usual and tuple(round(end, 3) for end in factor.usual),
            "times": [(round(start_s, 2), round(end_s, 2)) for start_s, end_s in factor.times],
        }
    )


def _for_result(explanation: TraitExplanation, score: Score) -> TraitExplanation:
    """The factors rounded, the largest first, and those too small to matter summed into one."""
    least = _MIN_EFFECT * _width(score)
    factors = sorted((f for f in explanation.factors if abs(f.points) > least), key=lambda f: -abs(f.points))
    rest = sum(factor.points for factor in explanation.factors if abs(factor.points) <= least)
    if abs(rest) > least:
        factors.append(Factor(label=_OTHER, points=rest))
    return TraitExplanation(baseline=round(explanation.baseline, 2), factors=list(map(_rounded, factors)))


def explain(
    scores: Mapping[str, Score],
    explanations: Mapping[str, TraitExplanation],
    words: Sequence[ReadWord | SpokenWord] = (),
) -> Explanation:
    """Each trait's factors, and a summary of those of `overall`, or of all traits where there is none."""
    summarised = ["overall"] if "overall" in scores else list(scores)
    effects: dict[str, float] = defaultdict(float)
    for trait in summarised:
        for factor in explanations[trait].factors:
            effects[factor.label] += factor.points / _width(scores[trait]) / len(summarised)
    ranked = sorted(effects, key=lambda label: -abs(effects[label]))
    weak = sorted(
        (word.score, word.text) for word in words if word.score is not None and word.score < WEAK_WORD
    )
    return Explanation(
        raised=[label for label in ranked if effects[label] > _MIN_EFFECT][:_MAX_REASONS],
        lowered=[label for label in ranked if effects[label] < -_MIN_EFFECT][:_MAX_REASONS],
        weakest_words=list(dict.fromkeys(text.strip('.,;:!?"“”') for _, text in weak))[:_MAX_WEAK_WORDS],
        traits={trait: _for_result(explanations[trait], score) for trait, score in scores.items()},
    )
