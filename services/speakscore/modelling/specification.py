"""The model that `train` is asked for."""

import re
from pathlib import Path
from typing import Literal

from speakscore.errors import SpeakscoreError
from speakscore.features.families import ACOUSTIC, DECODED, FAMILIES, check_families
from speakscore.modelling.datasets.ratings import Scales
from speakscore.models.bundle import Bundle, BundleError, Manifest, find_bundle, open_bundle, shipped_bundles
from speakscore.models.libraries import measurable_families, require_libraries
from speakscore.models.recipe import best_aligner, configured_recognisers, default_recogniser
from speakscore.records import FEATURE_VERSIONS, Recipe
from speakscore.scoring.scorers.feature_based.scores import SCORES

FAMILY_SETS = {"ono": (*DECODED, *ACOUSTIC), "decoded": DECODED, "acoustic": ACOUSTIC}


def _asked(families: str | None) -> list[str]:
    written = re.findall(r"[^,\s]+", (families or "").lower())
    return [family for name in written for family in FAMILY_SETS.get(name, [name])]


def training_recipe(
    language: str,
    families: str | None,
    unit: Literal["span", "answer"] = "answer",
    recogniser: str | None = None,
    second_recogniser: str | None = None,
    any_recogniser: bool = False,
) -> Recipe:
    recogniser = recogniser or (
        configured_recognisers()[0] if any_recogniser else default_recogniser(language)
    )
    aligner = best_aligner("" if any_recogniser else recogniser, language)
    has_encoder = recogniser.startswith("whisper:") and not any_recogniser
    offered = [name for name in FAMILIES if name != "encoder" or has_encoder]
    asked = _asked(families) or measurable_families(offered, language)
    asked = [family for family in asked if family != SCORES]
    check_families(asked)
    if not set(asked) <= set(offered):
        raise SpeakscoreError(
            "The `encoder` family needs a Whisper recogniser, and rules out --any-recogniser."
        )
    chosen = tuple(name for name in offered if name in asked)
    recipe = Recipe(recogniser, second_recogniser, aligner, chosen, unit, FEATURE_VERSIONS[-1])
    require_libraries(recipe, language)
    return recipe


def base_model(families: str | None, language: str, recipe: Recipe) -> Bundle | None:
    """The shipped model whose scores are to be features, if the `scores` family is asked for."""
    if SCORES not in _asked(families):
        return None
    if (base := find_bundle(None, language)) is None:
        raise SpeakscoreError(f"The `scores` family needs a shipped model, and {language!r} has none.")
    needed = base.manifest.recipe
    if (recipe.recogniser, recipe.aligner) != (needed.recogniser, needed.aligner):
        raise SpeakscoreError(
            f"The `scores` family needs {needed.recogniser}, and rules out --any-recogniser."
        )
    return base


def bundle_name(name: str | None, out: Path) -> str:
    """Check the model's name and folder before the long work, and return the name."""
    name = name or re.sub(r"[^\w.+-]+", "-", out.resolve().name).strip(".+-")[:64]
    if not re.fullmatch(r"\w[\w.+-]{0,63}", name) or name in shipped_bundles():
        raise BundleError(
            f"{name!r} cannot name a model. Give a --name of letters and digits, not a shipped model's."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            open_bundle(out)
    except OSError as error:
        raise BundleError(f"The folder {out} cannot be made: {error.strerror}.") from error
    except BundleError:
        raise BundleError(f"{out} holds other files than a model. Choose a new folder.") from None
    return name


def wanted_manifest(
    name: str, language: str, scales: Scales, recipe: Recipe, construct: str | None, any_recogniser: bool
) -> Manifest:
    return Manifest(
        name=name,
        language=language,
        construct=construct or ", ".join(scales),
        recipe=recipe,
        any_recogniser=any_recogniser,
        traits=dict(scales),
        scorers=("feature_based",),
    )
