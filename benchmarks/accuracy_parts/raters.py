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


def _ratings(takes: Sequence[Utterance]) -> np.ndarray:
    return np.array([take.ratings for take in takes])


def _agreements(takes: Sequence[Utterance], results: Sequence[Assessment]) -> list[Agreement]:
    firsts = [take.sentences[0] for take in takes]
    groups = {
        "Children": [s.age < 18 for s in firsts],
        "Adults": [s.age >= 18 for s in firsts],
        "Women and girls": [s.gender == "f" for s in firsts],
        "Men and boys": [s.gender == "m" for s in firsts],
    }
    speakers = [take.speaker for take in takes]
    return [
        measure_agreement(machine, human, speakers=speakers, groups=groups, resamples=_RESAMPLES)
        for machine, human in zip(scores(results).T, _ratings(takes).T, strict=True)
    ]


def _with_interval(agreement: Agreement, statistic: str = "r") -> str:
    found = agreement.statistics[statistic]
    return f"{found.value:.3f} ({found.low:.2f} to {found.high:.2f})"


def _word_agreement(takes: Sequence[Utterance], results: Sequence[Assessment]) -> Agreement:
    """An omitted word, or one of an unscorable answer, has no score and counts as 0."""
    machine, human, speakers = [], [], []
    for take, result in zip(takes, results, strict=True):
        ratings = take.sentences[0].word_ratings
        machine += (
            [word.score or 0 for word in result.reading.words] if result.reading else [0] * len(ratings)
        )
        human += ratings
        speakers += [take.speaker] * len(ratings)
    return measure_agreement(machine, human, speakers=speakers, resamples=_RESAMPLES)


def _held(takes: Sequence[Utterance], results: Sequence[Assessment]) -> list[str]:
    inside = [
        [
            bool(r.scores) and r.scores[t].low <= mark <= r.scores[t].high
            for t, mark in zip(TRAITS, marks, strict=True)
        ]
        for r, marks in zip(results, _ratings(takes), strict=True)
    ]
    return [f"{held:.1%}" for held in np.mean(inside, axis=0)]


def _tables(study: Study, name: str, takes: Sequence[Utterance]) -> Iterator[str]:
    for case, with_text in _CASES.items():
        results = [study.judge_take(take, with_text) for take in takes]
        agreements, machine, human = _agreements(takes, results), scores(results), _ratings(takes)
        rows = [
            ["Pearson r", *map(_with_interval, agreements)],
            ["Mean error", *(f"{error:+.2f}" for error in (machine - human).mean(axis=0))],
            ["Mean absolute error", *(f"{error:.2f}" for error in np.abs(machine - human).mean(axis=0))],
            [
                "SD over the raters' SD",
                *(f"{ratio:.2f}" for ratio in machine.std(axis=0) / human.std(axis=0)),
            ],
            ["`low` to `high` holds the rating", *_held(takes, results)],
            ["SMD", *(f"{each.statistics['smd'].value:+.2f}" for each in agreements)],
        ]
        for group in agreements[0].groups:
            smds = (each.groups[group].statistics["smd"].value for each in agreements)
            rows.append([f"SMD, {group.lower()}", *(f"{smd:+.2f}" for smd in smds)])
        refused, flagged = sum(not r.scores for r in results), sum(r.needs_review for r in results)
        notes = f"{len(takes)} {name}: {refused} unscorable, {flagged} flagged."
        if with_text and len(takes[0].sentences) == 1:
            notes += f" Each word: r = {_with_interval(_word_agreement(takes, results))}."
        yield table(f"{name.capitalize()}, {case}", ["", *TRAITS], rows) + f"\n{notes}\n"


def sentences(study: Study) -> Iterator[str]:
    return _tables(study, "sentences", sentence_utterances(study.split))


def joined(study: Study) -> Iterator[str]:
    return _tables(study, "joined answers", joined_utterances(study.split))
