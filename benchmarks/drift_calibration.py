"""How often drift is declared, with and without any: python -m benchmarks.drift_calibration

The windows are of dev.csv's speakers, against the `en` bundle's reference. Thresholds are chosen with
--train, which splits train.csv's speakers again and again into a reference and those that fill the windows.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import drift_answers
from benchmarks.drift_answers import Answer
from speakscore.monitor.drift import bundled_reference, compare
from speakscore.monitoring.reference import Observation, Reference, Sample

PEER_DRIFT_SHARE = 0.5  # Evidently declares drift when this share of the columns has drifted
HELD_OUT_SPEAKERS, WINDOWS_FOR_EACH_SPLIT = 50, 5


@dataclass(frozen=True)
class Case:
    title: str
    answers: Sequence[Answer]
    speakers: int | None  # in a window; None to draw answers whoever gave them
    size: int = 200
    joined: bool = False
    anonymous: bool = False

    def of(self, speakers: Collection[str]) -> "Case":
        return replace(self, answers=[answer for answer in self.answers if answer.speaker in speakers])

    def windows(self, count: int) -> Iterator[list[int]]:
        """Draw windows in which each speaker's answers are consecutive, as in a test.

        Unscorable ones are dropped.
        """
        random, by_speaker = np.random.default_rng(0), defaultdict(list)
        for index, answer in enumerate(self.answers):
            by_speaker[answer.speaker].append(index)
        groups = list(by_speaker.values())
        for _ in range(count):
            if self.speakers is None:
                rows = np.sort(random.choice(len(self.answers), self.size, replace=False))
            else:
                chosen = random.choice(len(groups), self.speakers, replace=False)
                per_speaker = self.size // self.speakers
                rows = np.concatenate([random.choice(groups[n], per_speaker, replace=False) for n in chosen])
            yield [row for row in rows.tolist() if self.answers[row].observation]

    def alarm_rate(self, reference: Reference, count: int) -> float:
        observations = [answer.observation for answer in self.answers]
        if self.anonymous:
            observations = [
                observation and replace(observation, speaker=None) for observation in observations
            ]
        reports = (
            compare(reference, [observations[row] for row in window]) for window in self.windows(count)
        )
        return float(np.mean([report.status == "drift" for report in reports]))


def cases(split: str, changes: Collection[str]) -> Iterator[Case]:
    clean = drift_answers.clean(split, False)
    for speakers in (10, 20, 40):
        yield Case(f"No drift, {speakers} speakers", clean, speakers)
    yield Case("No drift, 10 speakers, `speaker` not sent", clean, 10, anonymous=True)
    yield Case("No drift, 100 joined answers", drift_answers.clean(split, True), None, 100, joined=True)
    for change in changes:
        yield Case(f"{change}, 40 speakers", drift_answers.changed(split, change), 40)


def _columns(answers: Sequence[Answer], names: Collection[str]) -> dict[str, list[float]]:
    columns = Sample.of([answer.observation or Observation({}) for answer in answers]).columns
    return {name: columns[name].tolist() for name in names}


def _peer_job(case: Case, reference: Reference, count: int) -> dict:
    """Evidently's job: the same windows and features, against the training answers of the same length."""
    names = reference.strata["long" if case.joined else "short"].features
    usual = [answer for answer in drift_answers.clean("train", case.joined) if answer.observation]
    return {
        "reference": _columns(usual, names),
        "answers": _columns(case.answers, names),
        "windows": list(case.windows(count)),
    }


def _print_row(*cells: str | float) -> None:
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1%}" for cell in cells), "|", flush=True
    )


def report_on_dev(tried: Sequence[Case], reference: Reference, count: int) -> None:
    _print_row("Windows", "Unscorable", f"Alarms in {count}")
    for case in tried:
        unscorable = np.mean([answer.observation is None for answer in case.answers])
        _print_row(case.title, unscorable, case.alarm_rate(reference, count))


def report_beside_peer(tried: Sequence[Case], reference: Reference, count: int, python: Path) -> None:
    named = [case for case in tried if not case.anonymous]  # Evidently never looks at the speaker
    jobs = json.dumps([_peer_job(case, reference, count) for case in named])
    command = [python, Path(__file__).with_name("drift_peer.py")]
    done = subprocess.run(command, input=jobs, stdout=subprocess.PIPE, text=True, check=True)
    _print_row(f"The first {count}", "speakscore", "Evidently", "Evidently, any column", "Columns marked")
    for case, shares in zip(named, np.array(json.loads(done.stdout)), strict=True):
        peer = np.mean(shares >= PEER_DRIFT_SHARE), np.mean(shares > 0), shares.mean()
        _print_row(case.title, case.alarm_rate(reference, count), *peer)


def report_on_train(count: int) -> None:
    """Print alarm rates on held-out training speakers.

    Of the three changes, only faster speech is tried, since only it comes near a threshold.
    """
    tried = list(cases("train", [drift_answers.FASTER]))
    answers = drift_answers.clean("train", False) + drift_answers.clean("train", True)
    speakers, random, rates = sorted({answer.speaker for answer in answers}), np.random.default_rng(0), []
    for _ in range(count // WINDOWS_FOR_EACH_SPLIT):
        held_out = set(random.choice(speakers, HELD_OUT_SPEAKERS, replace=False))
        rest = [
            answer.observation for answer in answers if answer.observation and answer.speaker not in held_out
        ]
        reference = Reference.of(rest)
        rates.append([case.of(held_out).alarm_rate(reference, WINDOWS_FOR_EACH_SPLIT) for case in tried])
    for case, rate in zip(tried, np.mean(rates, axis=0), strict=True):
        _print_row(case.title, rate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=500)
    parser.add_argument("--evidently", type=Path, metavar="PYTHON", help="a Python that has Evidently")
    parser.add_argument("--peer-windows", type=int, default=50, help="Evidently gets the first so many")
    parser.add_argument("--train", action="store_true", help="use the training speakers alone")
    options = parser.parse_args()
    if options.train:
        report_on_train(options.windows)
        return
    tried, reference = list(cases("dev", drift_answers.CHANGES)), bundled_reference(drift_answers.bundle())
    report_on_dev(tried, reference, options.windows)
    if options.evidently:
        report_beside_peer(tried, reference, options.peer_windows, options.evidently)


if __name__ == "__main__":
    main()
