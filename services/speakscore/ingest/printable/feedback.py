"""What a candidate can learn from, gathered over a test's answers."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from speakscore.items.item import RIGHT_OR_WRONG
from speakscore.result import GrammarNote, Result, SoundNote
from speakscore.sounds import bare, judged_words, recurring_errors

_MAX_WORDS, _MAX_EXAMPLES, _MAX_FACTORS = 12, 3, 4
_CONTEXT_WORDS = 4
_WEAK_BELOW = 6.0
_TELLING_SHARE = 0.02  # of the scale: a factor that moves a trait less is not worth the candidate's attention
_SUMMARY_TRAITS = ("overall", "delivery", "proficiency")  # their factors repeat the others', or name flags


@dataclass(frozen=True)
class ErrorExample:
    answer: int
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class CandidateFeedback:
    helped: list[tuple[str, str]]  # traits, each with a factor's label
    held_back: list[tuple[str, str]]
    grammar: list[
        tuple[str, int, list[ErrorExample]]
    ]  # each kind of error, with its count; the commonest first
    sounds: list[SoundNote]
    stress: list[tuple[str, int]]  # words, each with the syllable to stress, from 1
    words_to_practise: list[str]


def _machine_stands(result: Result, trait: str) -> bool:
    return not (result.settled and trait in result.settled.raters)


def _mean_factors(results: list[Result]) -> list[tuple[float, tuple[str, str]]]:
    """Return each factor's mean effect on a trait as a share of the scale, the most harmful first."""
    by_trait: dict[str, list[dict[str, float]]] = defaultdict(list)
    for result in results:
        for trait, explained in result.explanation.traits.items() if result.explanation else ():
            if (
                trait not in _SUMMARY_TRAITS
                and _machine_stands(result, trait)
                and trait in (result.scores or {})
            ):
                low, high = (result.scores or {})[trait].scale
                by_trait[trait].append(
                    {factor.label: factor.points / (high - low) for factor in explained.factors}
                )
    strongest: dict[str, tuple[float, tuple[str, str]]] = {}
    for trait, answers in by_trait.items():
        for label in {label for effects in answers for label in effects}:
            effect = fmean(effects.get(label, 0) for effects in answers)
            if abs(effect) >= max(_TELLING_SHARE, abs(strongest.get(label, (0,))[0])):
                strongest[label] = effect, (trait, label)
    return sorted(strongest.values())


def _example(number: int, words: list[str], note: GrammarNote) -> ErrorExample:
    start, end = note.first_word, note.last_word + 1
    parts = (
        words[max(0, start - _CONTEXT_WORDS) : start],
        words[start:end],
        words[end : end + _CONTEXT_WORDS],
    )
    return ErrorExample(number, *map(" ".join, parts))


def _grammar(answers: dict[int, Result]) -> list[tuple[str, int, list[ErrorExample]]]:
    by_kind: dict[str, list[ErrorExample]] = defaultdict(list)
    for number, result in answers.items():
        if result.feedback and result.transcript:
            words = [word.text for word in result.transcript.words]
            for note in result.feedback.grammar:
                by_kind[note.kind].append(_example(number, words, note))
    kinds = [(kind, len(examples), examples[:_MAX_EXAMPLES]) for kind, examples in by_kind.items()]
    return sorted(kinds, key=lambda kind: -kind[1])


def _words_to_practise(results: list[Result]) -> list[str]:
    """List the lowest-scored words that were read. In free speech, one may only be misheard."""
    read = [word for result in results if result.reading for word in result.reading.words]
    weak = sorted((w.score, w.text) for w in read if w.score is not None and w.score < _WEAK_BELOW)
    return list(dict.fromkeys(bare(text).lower() for _, text in weak))[:_MAX_WORDS]


def _stress_to_practise(results: list[Result]) -> list[tuple[str, int]]:
    read = [word for result in results if result.reading for word in result.reading.words if not word.miscue]
    wrong = {bare(w.text).lower(): w.stress.expected + 1 for w in read if w.stress and w.stress.is_wrong}
    return list(wrong.items())[:_MAX_WORDS]


def feedback(answers: dict[int, Result]) -> CandidateFeedback:
    """Gather feedback from answers by their number. Right-or-wrong items would give their keys away."""
    usable = {n: r for n, r in answers.items() if not (r.item and r.item.kind in RIGHT_OR_WRONG)}
    results = list(usable.values())
    factors = _mean_factors(results)
    return CandidateFeedback(
        helped=[factor for effect, factor in factors[::-1] if effect > 0][:_MAX_FACTORS],
        held_back=[factor for effect, factor in factors if effect < 0][:_MAX_FACTORS],
        grammar=_grammar(usable),
        sounds=recurring_errors(word for result in results for word in judged_words(result)),
        stress=_stress_to_practise(results),
        words_to_practise=_words_to_practise(results),
    )
