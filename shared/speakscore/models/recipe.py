"""Which recogniser and aligner an answer gets."""

import os
from dataclasses import replace
from functools import cache

from speakscore.errors import SpeakscoreError
from speakscore.models.bundle import Bundle
from speakscore.models.libraries import require_libraries
from speakscore.records import DEFAULT_RECOGNISER, FEATURE_VERSIONS, Aligner, Recipe
from speakscore.settings import load_settings
from speakscore.settings.speech import SpeechSettings

# It makes two fifths fewer errors in Japanese than the default. The aligner `mora` reads its encoder.
JAPANESE_RECOGNISER = "whisper:openai/whisper-small"


class RecogniserMissingError(SpeakscoreError):
    pass


@cache
def _settings(_recognisers: str | None) -> SpeechSettings:
    """The settings, cached by the one that is read here, since every upload needs it."""
    return load_settings(SpeechSettings)


def configured_recognisers() -> list[str]:
    return _settings(os.environ.get("SPEAKSCORE_RECOGNISERS")).recognisers


def on_demand_recognisers() -> list[str]:
    """Those that load only when an answer needs them. Setting the list of recognisers rules them out."""
    is_set = "recognisers" in _settings(os.environ.get("SPEAKSCORE_RECOGNISERS")).model_fields_set
    return [] if is_set else [JAPANESE_RECOGNISER]


def default_recogniser(language: str) -> str:
    """The recogniser of an answer without a model, and of a new model."""
    configured = configured_recognisers()
    if language == "ja" and JAPANESE_RECOGNISER in (*configured, *on_demand_recognisers()):
        return JAPANESE_RECOGNISER
    return configured[0]


def best_aligner(recogniser: str, language: str) -> Aligner:
    if language != "en":
        return "mora" if (language, recogniser) == ("ja", JAPANESE_RECOGNISER) else "none"
    return "encoder" if recogniser == DEFAULT_RECOGNISER else "sphinx"


def recipe_for(bundle: Bundle | None, language: str) -> Recipe:
    """Return the recipe to run. Raise if it needs a recogniser or a library that this service lacks."""
    recipe = _configured_recipe(bundle, language)
    require_libraries(recipe, language)
    return recipe


def _configured_recipe(bundle: Bundle | None, language: str) -> Recipe:
    configured = configured_recognisers()
    if bundle is None:
        recogniser = default_recogniser(language)
        aligner = best_aligner(recogniser, language)
        # The mora model and its thresholds were fitted on version 1's windows.
        version = 1 if aligner == "mora" else FEATURE_VERSIONS[-1]
        return Recipe(recogniser, None, aligner, ("relevance",), feature_version=version)
    recipe = bundle.manifest.recipe
    if bundle.manifest.any_recogniser:
        recipe = replace(recipe, recogniser=configured[0])
    for needed in (recipe.recogniser, recipe.second_recogniser):
        if needed and needed not in (*configured, *on_demand_recognisers()):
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
