"""The English corpora, read in place: speechocean762 with answers joined from it, and fluent readers."""

import csv
import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np

from speakscore.audio.decoding import decode

DATA = Path(os.environ.get("SPEAKSCORE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
CORPUS = DATA / "speechocean762"
TRAITS = ("overall", "pronunciation", "fluency", "prosody")


@dataclass(frozen=True)
class Sentence:
    id: str
    path: Path
    speaker: str
    age: int
    gender: str
    text: str
    ratings: np.ndarray  # in the order of TRAITS
    rater_means: np.ndarray  # the mean of the five raters, where the table has them
    word_ratings: tuple[float, ...]

    def samples(self) -> np.ndarray:
        return decode(self.path.read_bytes())


@dataclass(frozen=True)
class Joined:
    """One speaker's sentences played end to end, rated as their mean. It is still read speech."""

    sentences: tuple[Sentence, ...]

    @property
    def speaker(self) -> str:
        return self.sentences[0].speaker

    @property
    def text(self) -> str:
        return " ".join(sentence.text + "." for sentence in self.sentences)

    @property
    def ratings(self) -> np.ndarray:
        return np.mean([sentence.ratings for sentence in self.sentences], axis=0)

    def samples(self) -> np.ndarray:
        return np.concatenate([sentence.samples() for sentence in self.sentences])


def require_corpora(folder: Path = DATA) -> None:
    """End a script that needs the public corpora, or this folder of them, where they are absent."""
    if not folder.is_dir():
        sys.exit(f"The corpora are not at {folder}. Set SPEAKSCORE_TEST_DATA to the folder that holds them.")


def _rows(name: str, folder: Path = CORPUS) -> list[dict[str, str]]:
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def sentences(split: str) -> list[Sentence]:
    words = defaultdict(list)
    for row in _rows("words"):
        words[row["id"]].append(float(row["pronunciation"]))
    return [
        Sentence(
            row["id"],
            CORPUS / row["audio"],
            row["speaker"],
            int(row["age"]),
            row["gender"],
            row["text"],
            np.array([float(row[trait]) for trait in TRAITS]),
            np.array([np.mean([float(row.get(f"{t}_{n}", row[t])) for n in range(1, 6)]) for t in TRAITS]),
            tuple(words[row["id"]]),
        )
        for row in _rows(split)
    ]


def joined_answers(split: str, size: int = 10) -> list[Joined]:
    answers = []
    for _, group in groupby(sentences(split), lambda sentence: sentence.speaker):
        speaker_sentences = tuple(group)
        answers += [
            Joined(speaker_sentences[start : start + size])
            for start in range(0, len(speaker_sentences) - size + 1, size)
        ]
    return answers


@dataclass(frozen=True)
class Clip:
    """A correct reading by a fluent speaker, without ratings."""

    path: Path
    speaker: str
    text: str

    def samples(self) -> np.ndarray:
        return decode(self.path.read_bytes())


def clips(table: str) -> list[Clip]:
    """The readings in a table of LibriSpeech or Common Voice, such as `librispeech/train`."""
    folder = (DATA / table).parent
    return [Clip(folder / row["audio"], row["speaker"], row["text"]) for row in _rows(table, DATA)]


@cache
def phone_ratings() -> dict[str, dict[int, list[tuple[str, float]]]]:
    """By sentence and by word, the corpus's own phones with the raters' mean, from 0 to 2."""
    ratings: dict[str, dict[int, list[tuple[str, float]]]] = defaultdict(lambda: defaultdict(list))
    for row in _rows("phones"):
        ratings[row["id"]][int(row["position"])].append((row["phone"].rstrip("012"), float(row["score"])))
    return ratings
