"""Rebuilds the shipped `en-classic` bundle from speechocean762: python -m recipes.en_classic [CACHE]"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from recipes.cache import FOLDER
from recipes.corpus import CORPUS, TRAITS, joined_answers
from recipes.degrade import encoded
from speakscore.modelling.datasets.rated_set import RatedSet
from speakscore.modelling.datasets.ratings import Ratings
from speakscore.modelling.datasets.table import from_table
from speakscore.modelling.evaluation import display
from speakscore.modelling.evaluation.findings import evaluate, score_pairs
from speakscore.modelling.specification import training_recipe, wanted_manifest
from speakscore.modelling.training.bundling import Trained, observation, train
from speakscore.modelling.training.calibration import calibrate
from speakscore.modelling.training.card import weights_grid
from speakscore.modelling.training.plan import Plan
from speakscore.models.bundle import SHIPPED, Bundle
from speakscore.monitoring.reference import LONG_FROM_S, build_reference
from speakscore.ratings.thresholds import LABELS
from speakscore.tabular.manifest import read_audio_table

SCALES = dict.fromkeys(TRAITS, (0.0, 10.0))
GROUPS = {
    "age under 18": "children",
    "age 18 up": "adults",
    "gender f": "women and girls",
    "gender m": "men and boys",
}
# Every other joined answer is another speaker's. A part of them keeps the run short.
JOINED_STEP = {"train": 6, "dev": 4}

CARD = """\
# en-classic

An explainable model of English delivery, for any recogniser. Each trait is a weighted sum of Chen's eleven
features and the two rates of speech of Ono et al., measured on the transcript as pocketsphinx aligns it.
It rates neither content nor grammar, and a given text does not change its scores. `en` is more accurate.

## Model

Multiple regression, in which no measure may count against its known direction. It scores sentence-sized
spans and averages them by duration. A pause between spans lowers the score once it passes 1.5 s.
Scores are rescaled to the raters' mean and SD: for answers of up to 12 words on the training sentences,
from 24 words on long answers joined from them, and by a blend in between.

Points in a sentence for one SD more of each measure:

{weights}

## Data

The training set of [speechocean762](https://github.com/jimbozhang/speechocean762) (Zhang et al., Interspeech
2021): sentences read aloud by Mandarin-speaking children and adults, each rated from 0 to 10 by five experts.
The recogniser was whisper-base. {training_counts}

Cross-validation on it, split by speaker:

{cross_validation}

Against single raters, on the same scores:

{raters}

## Other speakers

62 of the corpus's 125 test speakers, without the text. They are easier to score than the whole test set, so
these figures cannot be set beside published ones. {dev_counts}

{dev}

SMD by group. The usual threshold is ±0.10, and figures beyond it are in bold.

{fairness}

## Long answers

Ten sentences of one of those speakers, played end to end (about 40 s) and rated as their mean. This is still
read speech. {joined_counts}

{joined}

## Limits

- It misses the usual thresholds for deciding alone about a person, and it places children too low.
- It has seen only read speech, from speakers of one first language, and no rated open answers.
- Its accuracy with Vosk or another Whisper checkpoint has not been measured. The aligner is the same for all,
  but a recogniser that outputs other words changes the features.
- The intervals were fitted on sentences, and are wider than they need be on long answers.
- It judges the words that the recogniser wrote. A reading given up after a few smooth words can score well,
  and is flagged.
- Noise and narrow bandwidth lower the alignment's likelihood, and so the score.
"""


def sentences(split: str, cache: Path | None) -> RatedSet:
    table = read_audio_table(CORPUS / f"{split}.csv", ignore_text=True)
    return from_table(table, SCALES, ["age:18", "gender"], cache)


def joined(split: str, cache: Path | None) -> RatedSet:
    rated = sentences(split, cache)
    by_source, answers = {answer.source: answer for answer in rated.answers}, []
    (FOLDER / "joined").mkdir(parents=True, exist_ok=True)
    for answer in joined_answers(split)[:: JOINED_STEP[split]]:
        path = FOLDER / "joined" / f"{answer.sentences[0].id}.wav"
        if not path.exists():
            path.write_bytes(encoded(answer.samples()))
        ratings = {trait: Ratings(float(mean)) for trait, mean in zip(TRAITS, answer.ratings, strict=True)}
        answers.append(replace(by_source[str(answer.sentences[0].path)], source=str(path), ratings=ratings))
    return RatedSet(rated.extractions, answers)


def _calibrated_on(long_answers: RatedSet, trained: Trained) -> Trained:
    """Fit the long-answer calibration.

    A long answer is not always cut where its sentences end, so its spans hold more pauses than they do.
    """
    scored = long_answers.scored(trained.write(FOLDER / "en-classic"), workers=1)
    traits = {
        name: replace(trait, long_calibration=np.array(calibrate(*score_pairs(name, scored))))
        for name, trait in trained.fitted.model.traits.items()
    }
    model = replace(trained.fitted.model, traits=traits)
    return replace(trained, fitted=replace(trained.fitted, model=model))


def _evaluation(rated: RatedSet, bundle: Bundle) -> dict[str, Any]:
    return evaluate(rated.scored(bundle, workers=1), SCALES, rated.left_out)


def _by_trait(first: str, labels: dict[str, str], evaluation: dict[str, Any], cell: Any) -> str:
    rows = [
        [label, *(cell(trait, key) for trait in evaluation["traits"].values())]
        for key, label in labels.items()
    ]
    return display.markdown([first, *TRAITS], rows)


def _card(trained: Trained, folds: dict[str, Any], dev: dict[str, Any], long: dict[str, Any]) -> str:
    def statistic(trait: dict[str, Any], name: str) -> str:
        return display.figure(trait["statistics"][name]["value"])

    def smd(trait: dict[str, Any], group: str) -> str:
        findings = trait["groups"][group]
        return (
            statistic(findings, "smd")
            if findings["statistics"]["smd"]["passed"]
            else f"**{statistic(findings, 'smd')}**"
        )

    def labels(*names: str) -> dict[str, str]:
        return {name: LABELS[name] for name in names}

    return CARD.format(
        weights=display.markdown(*weights_grid(trained.layout, trained.fitted.model.traits)),
        training_counts=display.counts(folds),
        cross_validation=display.markdown(*display.summary_grid(folds)),
        raters=_by_trait("Statistic", labels("human_r", "degradation_r", "prmse"), folds, statistic),
        dev_counts=display.counts(dev),
        dev=display.markdown(*display.summary_grid(dev)),
        fairness=_by_trait("Group", GROUPS, dev, smd),
        joined_counts=display.counts(long),
        joined=_by_trait("Statistic", labels("r", "rmse", "machine_mean", "rating_mean"), long, statistic),
    )


def main(cache: Path | None) -> None:
    recipe = training_recipe("en", "chen,ros", "span", any_recogniser=True)
    manifest = wanted_manifest("en-classic", "en", SCALES, recipe, "delivery", any_recogniser=True)
    rated = sentences("train", cache)
    examples, layout = rated.examples(recipe, workers=1)
    trained = train(examples, layout, manifest, Plan("monotonic"), rated.left_out)
    long_answers = joined("train", cache)
    trained = _calibrated_on(long_answers, trained)
    bundle = trained.write(FOLDER / "en-classic")

    # With so few weights, the scores of training speakers are as good as out of fold.
    observations = [observation(scored, LONG_FROM_S) for scored in long_answers.scored(bundle, workers=1)]
    durations_s = {example.recording: example.duration_s for example in examples}
    observations += [observation(scored, durations_s[scored.recording]) for scored in trained.out_of_fold]
    folds = trained.documents["evaluation"]
    dev, long = _evaluation(sentences("dev", cache), bundle), _evaluation(joined("dev", cache), bundle)
    documents = {
        "reference": build_reference(observations),
        "evaluation": folds | {"dev": dev, "joined": long},
    }
    final = replace(trained, documents=trained.documents | documents, card=_card(trained, folds, dev, long))
    print(final.write(SHIPPED / "en-classic").model_name)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
