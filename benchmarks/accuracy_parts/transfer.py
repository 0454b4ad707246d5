"""How the recipe for `en` carries over to speakers unlike those it learnt from. It uses train.csv alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from benchmarks.accuracy_parts.study import Study, scores, table
from recipes.corpus import TRAITS
from recipes.en_answers import Answer, training_answers
from recipes.en_calibration import calibrate
from recipes.en_fitting import fit_model
from speakscore.records import FramePredictions, Task
from speakscore.scoring.stage import assess


def _without_frame_predictions(answer: Answer) -> Answer:
    """Blank the frame scorer's predictions, since it was trained on the ratings of both age groups."""

    def blank(predictions: FramePredictions) -> FramePredictions:
        return FramePredictions(np.zeros_like(predictions.spans), np.zeros_like(predictions.words))

    words = {
        name: replace(
            sequence, evidence=replace(sequence.evidence, predictions=blank(sequence.evidence.predictions))
        )
        for name, sequence in answer.words.items()
    }
    return replace(
        answer,
        recognition=structs.replace(answer.recognition, predictions=blank(answer.recognition.predictions)),
        words=words,
    )


def transfer(study: Study) -> Iterator[str]:
    answers, rows = list(map(_without_frame_predictions, training_answers())), []
    for name, children in (("Children to adults", True), ("Adults to children", False)):
        trained_on = [answer for answer in answers if (answer.utterance.sentences[0].age < 18) == children]
        others = [
            a for a in answers if (a.utterance.sentences[0].age < 18) != children and not a.utterance.degraded
        ]
        fitted, bundle = fit_model(trained_on), replace(study.bundle)
        vars(bundle)["arrays"] = fitted.arrays | calibrate(trained_on, fitted.spans["open"], "open")[0]
        for kind, joined in (("sentences", False), ("joined answers", True)):
            tested = [answer for answer in others if answer.is_joined == joined]
            machine = scores(
                assess(structs.replace(a.recognition, text_alignment=None), a.features, Task(), bundle)
                for a in tested
            )
            human = np.array([answer.ratings for answer in tested])
            cells = (
                f"{np.corrcoef(m, h)[0, 1]:.2f} ({np.mean(m - h):+.2f})"
                for m, h in zip(machine.T, human.T, strict=True)
            )
            rows.append([f"{name}, {kind}", *cells])
    yield table("Trained on one age group, without the text", ["Pearson r (mean error)", *TRAITS], rows)
