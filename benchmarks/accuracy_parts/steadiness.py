"""What must not move a score: the length of an answer, and how it was recorded."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.accuracy_parts.study import Study, scores, table
from benchmarks.speed_parts.workloads import spread
from recipes.conditions import RECORDINGS
from recipes.corpus import TRAITS, joined_answers
from speakscore.records import SAMPLE_RATE_HZ


def recordings(study: Study) -> Iterator[str]:
    utterances = study.answers()
    before, rows = scores(map(study.judge_utterance, utterances))[:, 0], []
    for number, (name, (change, limit)) in enumerate(RECORDINGS.items()):
        after = scores(
            study.judge(f"recording-{number}/{utterance.key}", lambda t=utterance, c=change: c(t.samples()))
            for utterance in utterances
        )[:, 0]
        rows.append(
            [name, f"{np.abs(after - before).mean():.2f}", f"{(after - before).mean():+.2f}", f"{limit}"]
        )
    header = ["Against the WAV file", "Mean absolute change in `overall`", "Mean change", "Limit"]
    yield table(f"The recording, on {len(utterances)} joined answers", header, rows)


def lengths(study: Study) -> Iterator[str]:
    """Compare an answer's scores with the mean of its pieces', which are cut at fixed times."""
    gaps: dict[str, list[np.ndarray]] = {"Its two halves": [], "Its 10 s pieces": []}
    answers = spread(joined_answers(study.split, 20), study.answer_count // 2)
    for answer in answers:
        samples, means = answer.samples(), []
        for count in (1, 2, round(len(samples) / SAMPLE_RATE_HZ / 10)):
            results = [
                study.judge(f"length/{answer.speaker}-{number}-of-{count}", partial(np.asarray, piece))
                for number, piece in enumerate(np.array_split(samples, count))
            ]
            means.append(scores(results).mean(axis=0))
        for differences, mean in zip(gaps.values(), means[1:], strict=True):
            differences.append(np.abs(mean - means[0]))
    rows = [
        [name, *(f"{gap:.2f}" for gap in np.mean(differences, axis=0))] for name, differences in gaps.items()
    ]
    yield table(
        f"All of a speaker's 80 s, for {len(answers)} speakers", ["Mean distance from", *TRAITS], rows
    )
