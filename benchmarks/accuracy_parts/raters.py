"""Agreement with the raters, on sentences, words and joined answers."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.accuracy_parts.study import Study, scores, table
from recipes.corpus import TRAITS
from recipes.utterances import Utterance, joined_utterances, sentence_utterances
from speakscore.ratings.agreement import Agreement, measure_agreement
from speakscore.result import Assessment

_RESAMPLES = 1000
_CASES = {"with the text": True, "without it": False}


def _ratings(utterances: Sequence[Utterance]) -> np.ndarray:
    return np.array([utterance.ratings for utterance in utterances])


def _agreements(utterances: Sequence[Utterance], results: Sequence[Assessment]) -> list[Agreement]:
    firsts = [utterance.sentences[0] for utterance in utterances]
    groups = {
        "Children": [s.age < 18 for s in firsts],
        "Adults": [s.age >= 18 for s in firsts],
        "Women and girls": [s.gender == "f" for s in firsts],
        "Men and boys": [s.gender == "m" for s in firsts],
    }
    speakers = [utterance.speaker for utterance in utterances]
    return [
        measure_agreement(machine, human, speakers=speakers, groups=groups, resamples=_RESAMPLES)
        for machine, human in zip(scores(results).T, _ratings(utterances).T, strict=True)
    ]


def _with_interval(agreement: Agreement, statistic: str = "r") -> str:
    estimate = agreement.statistics[statistic]
    return f"{estimate.value:.3f} ({estimate.low:.2f} to {estimate.high:.2f})"


def _word_agreement(utterances: Sequence[Utterance], results: Sequence[Assessment]) -> Agreement:
    """Agreement on word scores. An omitted word, or one of an unscorable answer, counts as 0."""
    machine, human, speakers = [], [], []
    for utterance, result in zip(utterances, results, strict=True):
        ratings = utterance.sentences[0].word_ratings
        machine += (
            [word.score or 0 for word in result.reading.words] if result.reading else [0] * len(ratings)
        )
        human += ratings
        speakers += [utterance.speaker] * len(ratings)
    return measure_agreement(machine, human, speakers=speakers, resamples=_RESAMPLES)


def _coverage(utterances: Sequence[Utterance], results: Sequence[Assessment]) -> list[str]:
    inside = [
        [
            bool(r.scores) and r.scores[t].low <= rating <= r.scores[t].high
            for t, rating in zip(TRAITS, ratings, strict=True)
        ]
        for r, ratings in zip(results, _ratings(utterances), strict=True)
    ]
    return [f"{coverage:.1%}" for coverage in np.mean(inside, axis=0)]


def _tables(study: Study, name: str, utterances: Sequence[Utterance]) -> Iterator[str]:
    for case, with_text in _CASES.items():
        results = [study.judge_utterance(utterance, with_text) for utterance in utterances]
        agreements, machine, human = _agreements(utterances, results), scores(results), _ratings(utterances)
        rows = [
            ["Pearson r", *map(_with_interval, agreements)],
            ["Mean error", *(f"{error:+.2f}" for error in (machine - human).mean(axis=0))],
            ["Mean absolute error", *(f"{error:.2f}" for error in np.abs(machine - human).mean(axis=0))],
            [
                "SD over the raters' SD",
                *(f"{ratio:.2f}" for ratio in machine.std(axis=0) / human.std(axis=0)),
            ],
            ["`low` to `high` holds the rating", *_coverage(utterances, results)],
            ["SMD", *(f"{agreement.statistics['smd'].value:+.2f}" for agreement in agreements)],
        ]
        for group in agreements[0].groups:
            smds = (agreement.groups[group].statistics["smd"].value for agreement in agreements)
            rows.append([f"SMD, {group.lower()}", *(f"{smd:+.2f}" for smd in smds)])
        refused, flagged = sum(not r.scores for r in results), sum(r.needs_review for r in results)
        notes = f"{len(utterances)} {name}: {refused} unscorable, {flagged} flagged."
        if with_text and len(utterances[0].sentences) == 1:
            notes += f" Each word: r = {_with_interval(_word_agreement(utterances, results))}."
        yield table(f"{name.capitalize()}, {case}", ["", *TRAITS], rows) + f"\n{notes}\n"


def sentences(study: Study) -> Iterator[str]:
    return _tables(study, "sentences", sentence_utterances(study.split))


def joined(study: Study) -> Iterator[str]:
    return _tables(study, "joined answers", joined_utterances(study.split))
