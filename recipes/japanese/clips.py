"""Common Voice's read Japanese sentences, read in place."""

import csv
from dataclasses import dataclass
from functools import cache

from recipes import corpus

CORPUS = corpus.DATA / "commonvoice-ja"
TRAINING_TABLES = ("more", "other-speakers")  # `clips` is for reporting. It has all the speakers of `more`
FOLDS, HELD_OUT_FOLD = 3, 0


@dataclass(frozen=True)
class Clip(corpus.Clip):
    @property
    def fold(self) -> int:
        """The fold of a training clip's speaker."""
        return sorted({clip.speaker for clip in clips(*TRAINING_TABLES)}).index(self.speaker) % FOLDS


@cache
def clips(*tables: str) -> list[Clip]:
    return [
        Clip(CORPUS / row["audio"], row["speaker"], row["text"])
        for table in tables
        for row in csv.DictReader((CORPUS / f"{table}.csv").read_text("utf-8").splitlines())
    ]


def held_out_clips() -> list[Clip]:
    """The training clips on which thresholds and norms are set, by a model trained without their speakers."""
    return [clip for clip in clips(*TRAINING_TABLES) if clip.fold == HELD_OUT_FOLD]
