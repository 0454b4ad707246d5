"""Pools the spans' scores into an answer's, and says what moved them."""

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.records import Recognition
from speakscore.result import Factor, Flag, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.delivery.calibration import load_calibration
from speakscore.scoring.scorers.delivery.factors import explain_spans
from speakscore.scoring.scorers.delivery.model import TRAITS, predict
from speakscore.scoring.scorers.hesitation import breaks_and_repeats

_STEADY_FROM_S = 1.2  # the statistics of a word or two are far from the usual whoever says them
_HESITATION = "long pauses and repeats"
_UNREAD = "words of the text left unread"


def span_weights(recognition: Recognition) -> np.ndarray:
    """Each span's weight in its answer, by the square root of its duration.

    A slow span should not outweigh several quick ones, nor a short one count as much as a long one.
    """
    weights = np.sqrt([max(span.end_s - span.start_s, 1e-3) for span in recognition.spans])
    return weights / weights.sum()


def _share_read(answer: ScorerInput) -> float:
    """The share of the text that was read. A reading that may be of another text counts as half read."""
    doubted = any(flag.code == "doubtful_text" for flag in answer.flags)
    return min(answer.reading.completeness if answer.reading else 1.0, 0.5 if doubted else 1.0)


def _flags(recognition: Recognition, distance: float, bundle: Bundle) -> list[Flag]:
    spoken_s = sum(word.duration_s for word in recognition.words)
    if distance <= bundle.manifest.parameters["delivery"]["familiar_distance"] or spoken_s <= _STEADY_FROM_S:
        return []
    detail = "The voice or the recording is unlike those that the model learnt from."
    return [Flag(code="unfamiliar", detail=detail)]


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    recognition = answer.recognition
    prediction, weights = predict(bundle.arrays, recognition), span_weights(recognition)
    head = "open" if prediction.text_words is None else "text"
    calibration = load_calibration(bundle.arrays, head, len(weights))
    pooled, hesitation = weights @ prediction.spans, breaks_and_repeats(recognition)
    share_read = _share_read(answer)
    values = calibration.values(pooled, hesitation.per_word_s, share_read)
    unread_points = values - calibration.values(pooled, hesitation.per_word_s, 1.0)
    scores = calibration.scores(values)
    in_spans = explain_spans(recognition, prediction, weights, calibration)
    explanations = {}
    for trait, cost, points in zip(TRAITS, calibration.hesitation_cost, unread_points, strict=True):
        unread = Factor(label=_UNREAD, points=points, value=1 - share_read, unit="share", usual=(0, 0))
        factors = [*in_spans[trait].factors, hesitation.factor(_HESITATION, cost), unread]
        explanations[trait] = TraitExplanation(baseline=in_spans[trait].baseline, factors=factors)
    # For later scorers: `overall` by the name that it keeps, and the traits without the pauses between spans.
    scores["delivery"], explanations["delivery"] = scores["overall"], explanations["overall"]
    for trait, without_pauses in calibration.scores(calibration.values(pooled, 0.0, share_read)).items():
        scores[f"{trait}_in_spans"], explanations[f"{trait}_in_spans"] = without_pauses, in_spans[trait]
    return ScorerOutput(
        scores=scores,
        explanations=explanations,
        flags=_flags(recognition, weights @ prediction.distances, bundle),
        transcript_word_scores=prediction.transcript_words.tolist(),
        text_word_scores=() if prediction.text_words is None else prediction.text_words.tolist(),
    )
