"""The model card of a trained bundle."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from speakscore.modelling.evaluation import display
from speakscore.modelling.training.estimators import ESTIMATORS
from speakscore.modelling.training.fitting import Fitted
from speakscore.models.bundle import Manifest
from speakscore.models.measures import MEASURES
from speakscore.scoring.scorers.feature_based.inputs import Layout, feature_names
from speakscore.scoring.scorers.predictors import Linear


def model_card(
    manifest: Manifest,
    layout: Layout,
    fitted: Fitted,
    evaluation: Mapping[str, Any],
    durations_s: Sequence[float],
) -> str:
    recipe = manifest.recipe
    shortest, median, longest = np.quantile(durations_s, [0, 0.5, 1])
    recogniser = f"`{recipe.recogniser}`" + (", and it accepts any other" if manifest.any_recogniser else "")
    unit = "whole answers" if recipe.unit == "answer" else "sentence-sized spans, and pools them"
    parts = [
        f"# {manifest.name}",
        f"Rates {manifest.rates} in the language `{manifest.language}`. It scores {unit}. "
        f"It was trained with the recogniser {recogniser}.",
        "## Training data",
        f"{display.counts(evaluation)} "
        f"They last {shortest:.0f} to {longest:.0f} s, {median:.0f} s at the median.",
        *evaluation["warnings"],
        "## Estimators",
        display.markdown(*estimators_grid(manifest, fitted)),
        *_weights(layout, fitted),
        "## Cross-validation",
        "Each answer was scored by a model that never heard its speaker. The same folds chose the estimator, "
        "its calibration and the intervals, so these figures are slightly optimistic.",
        display.markdown(*display.summary_grid(evaluation)),
        *trait_sections(evaluation),
        "## Limits",
        "The model knows only these raters, speakers, tasks and recording conditions. An answer that is far "
        "from them is flagged for review. Before relying on it, run `speakscore evaluate` on other speakers.",
    ]
    return "\n\n".join(parts) + "\n"


def estimators_grid(manifest: Manifest, fitted: Fitted) -> display.Grid:
    rows = [
        [
            trait,
            "{:g} to {:g}".format(*manifest.traits[trait]),
            ESTIMATORS[choice.candidate.estimator].description,
            f"{len(fitted.model.traits[trait].columns)}, of {', '.join(choice.candidate.families)}",
        ]
        for trait, choice in fitted.choices.items()
    ]
    return ["Trait", "Scale", "Estimator", "Features"], rows


def trait_sections(evaluation: Mapping[str, Any]) -> list[str]:
    parts = []
    for name, trait in evaluation["traits"].items():
        parts += [f"### {name}", display.markdown(*display.statistics_grid(trait))]
        parts += [display.markdown(*display.groups_grid(trait))] if trait["groups"] else []
    return parts


def weights_grid(layout: Layout, traits: Mapping[str, Any]) -> display.Grid:
    """Tabulate the points for one SD of each measure, for linear models that read only named measures."""
    names, weights = feature_names(layout), {}
    for trait, model in traits.items():
        read = [names[column] for column in model.columns]
        if isinstance(model.predictor, Linear) and all(name in MEASURES for name in read):
            weights[trait] = dict(
                zip(read, model.predictor.weights[:, 0] * model.calibration[0], strict=True)
            )
    rows = [
        [
            f"{MEASURES[name].label} (`{name}`)",
            *(f"{trait_weights.get(name, 0):z.2f}" for trait_weights in weights.values()),
        ]
        for name in names
        if any(name in trait_weights for trait_weights in weights.values())
    ]
    return ["Measure", *weights], rows


def _weights(layout: Layout, fitted: Fitted) -> list[str]:
    header, rows = weights_grid(layout, fitted.model.traits)
    return ["Points for one SD more of each measure:", display.markdown(header, rows)] if rows else []
