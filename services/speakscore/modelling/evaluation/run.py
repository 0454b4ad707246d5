"""Runs one evaluation: scores a source's rated answers with a model, and compares."""

from typing import Any

from speakscore.errors import SpeakscoreError
from speakscore.modelling.datasets.examples import ScoredAnswer
from speakscore.modelling.datasets.source import Source
from speakscore.modelling.evaluation import findings
from speakscore.modelling.evaluation.lookup import model_to_evaluate


def evaluate_model(
    source: Source, model: str | None, language: str, workers: int
) -> tuple[dict[str, Any], list[ScoredAnswer]]:
    """Return the evaluation document and the scored answers. `language` chooses the default model."""
    bundle = model_to_evaluate(model, language, source.table is None, source.tenant)
    manifest, scales = bundle.manifest, source.rated_traits(bundle.manifest.traits)
    with source.opened(scales, manifest.language) as rated:
        if rated.language() != manifest.language:
            raise SpeakscoreError(
                f"{manifest.name!r} scores {manifest.language!r}, not {rated.language()!r}."
            )
        rated_traits = {trait for answer in rated.answers for trait in answer.ratings}
        scales = {trait: scale for trait, scale in scales.items() if trait in rated_traits}
        scored = rated.scored(bundle, workers)
    evaluation = {
        "model": bundle.model_name.model_dump(),
        **findings.evaluate(scored, scales, rated.left_out),
    }
    evaluation["warnings"] += findings.overlap_warnings(scored, bundle)
    evaluation["warnings"] += findings.scale_warnings(scored, scales)
    if unrated := [trait for trait in manifest.traits if trait not in scales]:
        evaluation["warnings"].append(f"There are no ratings of {', '.join(unrated)}.")
    return evaluation, scored
