"""The cross-validation folds of speechocean762's training speakers."""

from functools import cache

from recipes.corpus import sentences

FOLDS = 4


@cache
def _speakers() -> list[str]:
    return sorted({sentence.speaker for sentence in sentences("train")})


def fold_of(speaker: str) -> int:
    """The speaker's fold. That of a speaker outside train.csv is `FOLDS`, whose models learn from all."""
    return _speakers().index(speaker) % FOLDS if speaker in _speakers() else FOLDS
