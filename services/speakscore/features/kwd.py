"""Ono's four counts of an item's keywords, from two decoders."""

from speakscore.features.segment import Family, Segment, Values
from speakscore.languages.phrases import find_phrases


def recognised_keywords(segment: Segment) -> tuple[set[str], set[str]]:
    """The keywords in the first recogniser's transcript, and those in the second's.

    The second transcript has no timestamps, so it serves whole answers only.
    """
    keywords, second_text = segment.answer.task.keywords, segment.answer.recognition.second_text
    first = set(find_phrases(keywords, segment.text, segment.language))
    if second_text is None or segment.span:
        return first, first
    return first, set(find_phrases(keywords, second_text, segment.language))


def measure(segment: Segment) -> Values:
    if not segment.answer.task.keywords:
        return {}
    first, second = recognised_keywords(segment)
    return {
        "kwd_first": len(first),
        "kwd_second": len(second),
        "kwd_either": len(first | second),
        "kwd_both": len(first & second),
    }


FAMILY = Family(measure, ("kwd_first", "kwd_second", "kwd_either", "kwd_both"))
