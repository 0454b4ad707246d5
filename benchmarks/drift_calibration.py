"""How often drift is declared, with and without any: python -m benchmarks.drift_calibration"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import drift_answers
from benchmarks.drift_answers import Answer
from speakscore.monitor.drift import bundled_reference, compare
from speakscore.reference import SCORE_PREFIX, Observation, Reference

PEER_DRIFT_SHARE = 0.5  # Evidently declares drift when this share of the columns has drifted


@dataclass(frozen=True)
class Case:
    title: str
    answers: Sequence[Answer]
    speakers: int | None  # in a window; None to draw answers whoever gave them
    size: int = 200
    joined: bool = False
    anonymous: bool = False

    def windows(self, count: int) -> Iterator[list[int]]:
        """Each speaker's answers come one after another, as in a test."""
        random, by_speaker = np.random.default_rng(0), defaultdict(list)
        for index, answer in enumerate(self.answers):
            by_speaker[answer.speaker].append(index)
        groups = list(by_speaker.values())
        for _ in range(count):
            if self.speakers is None:
                yield sorted(random.choice(len(self.answers), self.size, replace=False).tolist())
                continue
            chosen = random.choice(len(groups), self.speakers, replace=False)
            each = self.size // self.speakers
            yield [row for n in chosen for row in random.choice(groups[n], each, replace=False).tolist()]

    def scored(self, window: list[int]) -> list[Observation]:
        found = filter(None, (self.answers[row].observation for row in window))
        return [replace(each, speaker=None) if self.anonymous else each for each in found]


def cases() -> Iterator[Case]:
    clean = drift_answers.clean("dev")
    for speakers in (10, 20, 40):
        yield Case(f"No drift, {speakers} speakers", clean, speakers)
    yield Case("No drift, 10 speakers, `speaker` not sent", clean, 10, anonymous=True)
    yield Case(
        "No drift, 100 joined answers", drift_answers.clean("dev", joined=True), None, 100, joined=True
    )
    for change in drift_answers.CHANGES:
        yield Case(f"{change}, 40 speakers", drift_answers.changed(change), 40)


def alarm_rate(case: Case, reference: Reference, count: int) -> float:
    return float(np.mean([compare(reference, case.scored(w)).status == "drift" for w in case.windows(count)]))


def _rows(answers: Sequence[Answer]) -> list[dict[str, float]]:
    scored = (answer.observation or Observation({}) for answer in answers)
    return [{**each.measures, **{SCORE_PREFIX + t: v for t, v in each.scores.items()}} for each in scored]


def peer_shares(python: Path, case: Case, reference: Reference, count: int) -> dict:
    """On the same windows and features, against the training answers of the same length."""
    job = {
        "columns": list(reference.strata["long" if case.joined else "short"].features),
        "reference": list(filter(None, _rows(drift_answers.clean("train", joined=case.joined)))),
        "answers": _rows(case.answers),
        "windows": [[row for row in w if case.answers[row].observation] for w in case.windows(count)],
    }
    command = [python, Path(__file__).with_name("drift_peer.py")]
    done = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=500)
    parser.add_argument("--evidently", type=Path, metavar="PYTHON", help="a Python that has Evidently")
    parser.add_argument("--peer-windows", type=int, default=30, help="Evidently gets the first so many")
    options = parser.parse_args()
    reference = bundled_reference(drift_answers.bundle())
    print("| Windows | speakscore | Evidently | Evidently, any column | Columns that it marks | Unscorable |")
    print("|---|---|---|---|---|---|")
    for case in cases():
        cells = [alarm_rate(case, reference, options.windows), None, None, None]
        if options.evidently and not case.anonymous:  # it never looks at the speaker
            shares = np.array(peer_shares(options.evidently, case, reference, options.peer_windows)["shares"])
            cells[1:] = np.mean(shares >= PEER_DRIFT_SHARE), np.mean(shares > 0), shares.mean()
        cells.append(np.mean([answer.observation is None for answer in case.answers]))
        print(
            f"| {case.title} |", " | ".join("" if c is None else f"{c:.1%}" for c in cells), "|", flush=True
        )


if __name__ == "__main__":
    main()
