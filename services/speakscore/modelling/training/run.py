"""Runs one training, from a source of rated answers to a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from speakscore.modelling import specification
from speakscore.modelling.datasets.ratings import parse_traits
from speakscore.modelling.datasets.source import Source
from speakscore.modelling.training import bundling, fitting
from speakscore.modelling.training.plan import Plan, check_estimator
from speakscore.runtime.progress import with_progress


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    """The options of `speakscore train` that describe the model."""

    traits: Sequence[str]
    out: Path
    name: str | None
    construct: str | None
    estimator: str
    families: str | None
    unit: Literal["answer", "span"]
    language: str
    recogniser: str | None
    second_recogniser: str | None
    any_recogniser: bool
    seed: int


def train_model(source: Source, request: TrainingRequest, workers: int) -> bundling.Trained:
    """Check the request, extract the features and train. The bundle is not written yet."""
    scales = parse_traits(request.traits)
    check_estimator(request.estimator)
    with source.opened(scales, request.language) as rated:
        language = rated.language()
        recipe = specification.training_recipe(
            language,
            request.families,
            request.unit,
            request.recogniser,
            request.second_recogniser,
            request.any_recogniser,
        )
        base = specification.base_model(request.families, language, recipe)
        fitting.check_enough(rated.answers, scales)
        name = specification.bundle_name(request.name, request.out)
        examples, layout = rated.examples(recipe, workers, base)
    manifest = specification.wanted_manifest(
        name, language, scales, recipe, request.construct, request.any_recogniser
    )
    plan = Plan(request.estimator, request.seed, workers, with_progress("Cross-validating"))
    return bundling.train(examples, layout, manifest, plan, rated.left_out, base)
