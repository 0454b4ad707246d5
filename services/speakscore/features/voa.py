"""Ono's abundance of vocabulary."""

from math import sqrt

from speakscore.features.stretch import Family, Stretch, Values, ratio


def measure(stretch: Stretch) -> Values:
    return {"voa": ratio(len(set(stretch.tokens)), sqrt(2 * len(stretch.tokens)))}


FAMILY = Family(measure, ("voa",))
