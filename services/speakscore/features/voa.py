"""Ono's abundance of vocabulary: the corrected type-token ratio."""

from math import sqrt

from speakscore.features.segment import Family, Segment, Values, ratio


def measure(segment: Segment) -> Values:
    return {"voa": ratio(len(set(segment.tokens)), sqrt(2 * len(segment.tokens)))}


FAMILY = Family(measure, ("voa",))
