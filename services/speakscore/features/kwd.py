"""Ono's four counts of an item's keywords, from two decoders."""

from speakscore.features.segment import Family, Segment, Values
from speakscore.languages.phrases import find_phrases


def keywords_heard(segment: Segment) -> tuple[set[str], set[str]]:
    """By the first decoder and by the second, whose text has no times and so serves whole answers only."""
    keywords, second_text = segment.answer.task.keywords, segment.answer.recognition.second_text
    first = set(find_phrases(keywords, segment.text, segment.language))
    if second_text is None or segment.span:
        return first, first
    return first, set(find_phrases(keywords, second_text, segment.language))


def measure(segment: Segment) -> Values:
    if not segment.answer.task.keywords:
        return {}
    first, second = keywords_heard(segment)
    return {
        "kwd_first": len(first),
        "kwd_second": len(second),
        "kwd_either": len(first | second),
        "kwd_both": len(first & second),
    }


FAMILY = Family(measure, ("kwd_first", "kwd_second", "kwd_either", "kwd_both"))
