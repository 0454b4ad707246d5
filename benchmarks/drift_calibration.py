"""How often drift is declared, with and without any: python -m benchmarks.drift_calibration

The windows are of dev.csv's speakers, against the `en` bundle's reference. With --train, train.csv's speakers
are split again and again into a reference and those that fill the windows.

A window holds 200 sentences or 100 joined answers. The changes are constructed, from five sentences of each
speaker, and a change's delay is counted after 300 unchanged answers. Windows overlap, so they are not
independent trials. `--evidently PYTHON` takes a Python with evidently 0.7.23 and pandas below 3. Evidently
runs with its defaults on the reference's features, and declares drift when it marks half of the columns.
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
from speakscore.monitor.drift import LATEST_ANSWERS, bundled_reference, compare
from speakscore.monitoring.reference import Observation, Reference, Sample, scored

PEER_DRIFT_SHARE = 0.5  # Evidently declares drift when this share of the columns has drifted
HELD_OUT_SPEAKERS, WINDOWS_PER_SPLIT = 50, 5
TITLES = {
    "telephone": "Telephone band",
    "noise": "White noise at 10 dB SNR",
    "loud-noise": "White noise at 0 dB SNR",
    "faster": "Speech 20% faster",
}


def _rows_by_speaker(answers: Sequence[Observation]) -> list[list[int]]:
    rows = defaultdict(list)
    for index, answer in enumerate(answers):
        rows[answer.speaker].append(index)
    return list(rows.values())


def _has_drift(reference: Reference, window: Sequence[Observation]) -> bool:
    return compare(reference, window, newest_first=True).status == "drift"


@dataclass(frozen=True)
class Case:
    title: str
    answers: Sequence[Observation]
    speakers: int | None  # in a window; None to draw answers whoever gave them
    size: int = 200
    joined: bool = False
    anonymous: bool = False
    shuffled: bool = False  # otherwise each speaker's answers are consecutive

    def of(self, speakers: Collection[str | None]) -> "Case":
        return replace(self, answers=[answer for answer in self.answers if answer.speaker in speakers])

    def windows(self, count: int) -> Iterator[list[int]]:
        random, groups = np.random.default_rng(0), _rows_by_speaker(self.answers)
        for _ in range(count):
            if self.speakers is None:
                rows = np.sort(random.choice(len(self.answers), self.size, replace=False))
            else:
                chosen = random.choice(len(groups), self.speakers, replace=False)
                per_speaker = self.size // self.speakers
                rows = np.concatenate([random.choice(groups[n], per_speaker, replace=False) for n in chosen])
            yield (random.permutation(rows) if self.shuffled else rows).tolist()

    def alarm_rate(self, reference: Reference, count: int) -> float:
        answers = [replace(answer, speaker=None) if self.anonymous else answer for answer in self.answers]
        windows = ([answers[row] for row in rows] for rows in self.windows(count))
        return float(np.mean([_has_drift(reference, window) for window in windows]))


def cases_without_drift(split: str) -> list[Case]:
    clean = drift_answers.clean(split, False)
    return [
        *(Case(f"No drift, {speakers} speakers", clean, speakers) for speakers in (10, 20, 40)),
        Case("No drift, 40 speakers at the same time", clean, 40, shuffled=True),
        Case("No drift, 10 speakers, `speaker` not sent", clean, 10, anonymous=True),
    ]


def onset_rate(change: str, speakers: int, reference: Reference, count: int) -> float:
    """The share of trials with drift once the latest answers, from this many speakers, are all changed.

    They follow 300 unchanged ones by other speakers. A speaker's five changed sentences may be repeated.
    """
    clean, changed = drift_answers.clean("dev", False), drift_answers.changed("dev", change)
    clean_rows, changed_rows = _rows_by_speaker(clean), _rows_by_speaker(changed)
    random, alarms = np.random.default_rng(0), []
    for _ in range(count):
        order = random.permutation(len(clean_rows))
        latest = [
            changed[row]
            for n in order[:speakers]
            for row in np.resize(random.permutation(changed_rows[n]), LATEST_ANSWERS // speakers)
        ]
        alarms.append(
            _has_drift(reference, latest + [clean[row] for n in order[-15:] for row in clean_rows[n]])
        )
    return float(np.mean(alarms))


def _columns(answers: Sequence[Observation], names: Collection[str]) -> dict[str, list[float]]:
    columns = Sample.of([Observation({}) if answer.refusal else answer for answer in answers]).columns
    return {name: columns[name].tolist() for name in names}


def _peer_job(case: Case, reference: Reference, count: int) -> dict:
    """Evidently's job: the same windows' scored answers, against the training answers of the same length."""
    names = reference.strata["long" if case.joined else "short"].features
    return {
        "reference": _columns(scored(drift_answers.clean("train", case.joined)), names),
        "answers": _columns(case.answers, names),
        "windows": [[row for row in rows if not case.answers[row].refusal] for rows in case.windows(count)],
    }


def _print_row(*cells: str | float) -> None:
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1%}" for cell in cells), "|", flush=True
    )


def report_on_dev(tried: Sequence[Case], reference: Reference, count: int) -> None:
    _print_row("Windows", "Unscorable", f"Alarms in {count}")
    for case in tried:
        unscorable = np.mean([answer.refusal is not None for answer in case.answers])
        _print_row(case.title, unscorable, case.alarm_rate(reference, count))
    _print_row(f"Shown by the {LATEST_ANSWERS}th answer, from", "30 speakers", "6", "2")
    for change, title in TITLES.items():
        _print_row(title, *(onset_rate(change, speakers, reference, count // 5) for speakers in (30, 6, 2)))


def report_beside_peer(tried: Sequence[Case], reference: Reference, count: int, python: Path) -> None:
    # Evidently looks neither at the speaker nor at the order, and needs scored answers.
    named = [case for case in tried if not (case.anonymous or case.shuffled) and scored(case.answers)]
    jobs = json.dumps([_peer_job(case, reference, count) for case in named])
    command = [python, Path(__file__).with_name("drift_peer.py")]
    done = subprocess.run(command, input=jobs, stdout=subprocess.PIPE, text=True, check=True)
    _print_row(f"The first {count}", "Evidently", "Evidently, any column", "Columns marked")
    for case, shares in zip(named, np.array(json.loads(done.stdout)), strict=True):
        _print_row(case.title, np.mean(shares >= PEER_DRIFT_SHARE), np.mean(shares > 0), shares.mean())


def report_on_train(count: int) -> None:
    """Print false alarm rates on held-out training speakers."""
    tried, answers = cases_without_drift("train"), drift_answers.clean("train", False)
    speakers, random, rates = sorted({answer.speaker for answer in answers}), np.random.default_rng(0), []
    for _ in range(count // WINDOWS_PER_SPLIT):
        held_out = set(random.choice(speakers, HELD_OUT_SPEAKERS, replace=False))
        reference = Reference.of([answer for answer in answers if answer.speaker not in held_out])
        rates.append([case.of(held_out).alarm_rate(reference, WINDOWS_PER_SPLIT) for case in tried])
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
    tried = [
        *cases_without_drift("dev"),
        Case("No drift, 100 joined answers", drift_answers.clean("dev", True), None, 100, joined=True),
        *(
            Case(f"{title}, 40 speakers", drift_answers.changed("dev", name), 40)
            for name, title in TITLES.items()
        ),
    ]
    reference = bundled_reference(drift_answers.bundle())
    report_on_dev(tried, reference, options.windows)
    if options.evidently:
        report_beside_peer(tried, reference, options.peer_windows, options.evidently)


if __name__ == "__main__":
    main()
