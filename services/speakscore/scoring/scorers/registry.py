"""The scorers that a bundle can name. A new one is a module with a `Scorer`, and a line here."""

from dataclasses import replace

from speakscore.models.bundle import Bundle
from speakscore.scoring.scorers import content, language, speaking, starter, timing
from speakscore.scoring.scorers.base import Scorer, ScorerInput, ScorerOutput
from speakscore.scoring.scorers.delivery import scorer as delivery
from speakscore.scoring.scorers.feature_based import scorer as feature_based

SCORERS: dict[str, Scorer] = {
    "delivery": delivery.score,
    "timing": timing.score,
    "language": language.score,
    "content": content.score,
    "speaking": speaking.score,
    "starter": starter.score,
    "feature_based": feature_based.score,
}


def run_scorers(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    """The merged outputs of the bundle's scorers. A trait that the manifest leaves out serves only them."""
    output = ScorerOutput()
    for name in bundle.manifest.scorers:
        so_far = replace(
            answer,
            flags=[*answer.flags, *output.flags],
            scores=output.scores,
            explanations=output.explanations,
        )
        output = output.merged(SCORERS[name](so_far, bundle))
    traits = [trait for trait in bundle.manifest.traits if trait in output.scores]
    return replace(
        output,
        scores={trait: output.scores[trait] for trait in traits},
        explanations={trait: output.explanations[trait] for trait in traits},
    )
