"""The scorers that a bundle can name. A new one is a module with a `Scorer`, and a line here."""

from dataclasses import replace

from speakscore.models.bundle import Bundle
from speakscore.scoring.scorers.base import Scorer, ScorerInput, ScorerOutput
from speakscore.scoring.scorers.delivery import scorer as delivery
from speakscore.scoring.scorers.feature_based import scorer as feature_based

SCORERS: dict[str, Scorer] = {
    "delivery": delivery.score,
    "feature_based": feature_based.score,
}


def run_scorers(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    """The merged outputs of the bundle's scorers. A later score of a trait replaces an earlier one."""
    merged = ScorerOutput()
    for name in bundle.manifest.scorers:
        output = SCORERS[name](
            replace(answer, flags=[*answer.flags, *merged.flags], scores=merged.scores), bundle
        )
        merged = ScorerOutput(
            scores=merged.scores | output.scores,
            effects=merged.effects | output.effects,
            flags=[*merged.flags, *output.flags],
            transcript_word_scores=output.transcript_word_scores or merged.transcript_word_scores,
            text_word_scores=output.text_word_scores or merged.text_word_scores,
        )
    traits = [trait for trait in bundle.manifest.traits if trait in merged.scores]
    return replace(merged, scores={trait: merged.scores[trait] for trait in traits})
