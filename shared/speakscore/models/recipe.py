"""Which recogniser and aligner an answer gets."""

import os
from dataclasses import replace
from functools import cache
from typing import Literal

from speakscore.errors import SpeakscoreError
from speakscore.models.bundle import Bundle
from speakscore.models.libraries import require_libraries
from speakscore.records import DEFAULT_RECOGNISER, FEATURE_VERSIONS, Recipe
from speakscore.settings import load_settings
from speakscore.settings.speech import SpeechSettings


class RecogniserMissingError(SpeakscoreError):
    pass


@cache
def _recognisers(_setting: str | None) -> list[str]:
    return load_settings(SpeechSettings).recognisers


def configured_recognisers() -> list[str]:
    """Return the configured recognisers. The list is cached by the setting, since every upload needs it."""
    return _recognisers(os.environ.get("SPEAKSCORE_RECOGNISERS"))


def best_aligner(recogniser: str, language: str) -> Literal["encoder", "sphinx", "none"]:
    if language != "en":
        return "none"
    return "encoder" if recogniser == DEFAULT_RECOGNISER else "sphinx"


def recipe_for(bundle: Bundle | None, language: str) -> Recipe:
    """Return the recipe to run. Raise if it needs a recogniser or a library that this service lacks."""
    recipe = _configured_recipe(bundle, language)
    require_libraries(recipe, language)
    return recipe


def _configured_recipe(bundle: Bundle | None, language: str) -> Recipe:
    configured = configured_recognisers()
    if bundle is None:
        aligner = best_aligner(configured[0], language)
        return Recipe(configured[0], aligner=aligner, feature_version=FEATURE_VERSIONS[-1])
    recipe = bundle.manifest.recipe
    if bundle.manifest.any_recogniser:
        recipe = replace(recipe, recogniser=configured[0])
    for needed in (recipe.recogniser, recipe.second_recogniser):
        if needed and needed not in configured:
            raise RecogniserMissingError(
                f"The model {bundle.manifest.name!r} needs the recogniser {needed!r}, which is not in "
                f"SPEAKSCORE_RECOGNISERS ({', '.join(configured)})."
            )
    return recipe


def with_base(recipe: Recipe, base: Bundle | None) -> Recipe:
    """The recipe of a model that also reads the scores of a `base` model, which must get what it needs."""
    if base is None:
        return recipe
    needed = base.manifest.recipe
    families = tuple(dict.fromkeys((*recipe.families, *needed.families)))
    return replace(needed, second_recogniser=recipe.second_recogniser, families=families, unit=recipe.unit)
