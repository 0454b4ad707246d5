"""The optional libraries that a recipe needs."""

import sys
from collections.abc import Sequence

from speakscore.extras import MissingLibraryError, require
from speakscore.records import Recipe


def require_libraries(recipe: Recipe, language: str) -> None:
    """Raise if one is missing. A model would take the missing features as average, and score wrongly."""
    if recipe.aligner == "sphinx":
        require("pocketsphinx", "The `sphinx` aligner")
    for family in recipe.families:
        _require_for_family(family, language)


def measurable_families(families: Sequence[str], language: str) -> list[str]:
    """Return the feature families that this installation can measure, and print why it leaves one out."""
    measurable = []
    for family in families:
        try:
            _require_for_family(family, language)
            measurable.append(family)
        except MissingLibraryError as error:
            print(f"A feature family is left out. {error}", file=sys.stderr)
    return measurable


def _require_for_family(family: str, language: str) -> None:
    if family == "chen" and language == "en":  # for `lmscore`
        require("pocketsphinx", "The `chen` feature family")
