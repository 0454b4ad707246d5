"""Ono's four counts of an item's keywords, from two decoders."""

from speakscore.features.stretch import Family, Stretch, Values
from speakscore.phrases import find_phrases


def keywords_heard(stretch: Stretch) -> tuple[set[str], set[str]]:
    """By the first decoder and by the second, whose text has no times and so serves whole answers only."""
    keywords, second_text = stretch.answer.task.keywords, stretch.answer.recognition.second_text
    first = set(find_phrases(keywords, stretch.text, stretch.language))
    if second_text is None or stretch.span:
        return first, first
    return first, set(find_phrases(keywords, second_text, stretch.language))


def measure(stretch: Stretch) -> Values:
    if not stretch.answer.task.keywords:
        return {}
    first, second = keywords_heard(stretch)
    return {
        "kwd_first": len(first),
        "kwd_second": len(second),
        "kwd_either": len(first | second),
        "kwd_both": len(first & second),
    }


FAMILY = Family(measure, ("kwd_first", "kwd_second", "kwd_either", "kwd_both"))
