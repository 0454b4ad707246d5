"""What a candidate can learn from, gathered over a test's answers."""

from dataclasses import dataclass

from speakscore.items.item import RIGHT_OR_WRONG
from speakscore.result import Result

_MAX_WORDS = 12
_WEAK_BELOW = 6.0


@dataclass(frozen=True)
class Feedback:
    words_to_practise: list[str]


def _words_to_practise(results: list[Result]) -> list[str]:
    """List the lowest-scored words that were read. In free speech, one may only be misheard."""
    read = [word for result in results if result.reading for word in result.reading.words]
    weak = sorted((w.score, w.text) for w in read if w.score is not None and w.score < _WEAK_BELOW)
    return list(dict.fromkeys(text.strip('.,;:!?"“”()。、').lower() for _, text in weak))[:_MAX_WORDS]


def feedback(answers: dict[int, Result]) -> Feedback:
    """Gather feedback from answers by their number. Right-or-wrong items would give their keys away."""
    usable = {n: r for n, r in answers.items() if not (r.item and r.item.kind in RIGHT_OR_WRONG)}
    return Feedback(words_to_practise=_words_to_practise(list(usable.values())))
