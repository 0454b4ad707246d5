"""Reads the NICT JLE Corpus: interviews with learners of English, their levels and their tagged errors.

Text is given as Whisper would write it: with capitals and punctuation, and without fillers, repeats,
self-corrections, Japanese and notes on the recording. Hidden names are replaced by common ones.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Literal

NATIVE_LEVEL = 10

_TAG = re.compile(r"<(/?)([^\s<>]+)([^<>]*)>")
_SECTION = re.compile(r"<stage(\d)>(.*?)</stage\1>", re.DOTALL)
_PART = re.compile(r"<(task|followup)>(.*?)</\1>", re.DOTALL)
_TURN = re.compile(r"<([AB])>(.*?)(?=<[AB]>|\Z)", re.DOTALL)
_PIECE = re.compile(r"[A-Za-z0-9']+(?:[-.][A-Za-z0-9']+)*|[.,?!]")
_SPELT_OUT = re.compile(r"\b(?!I I\b|A I\b|I A\b)[A-Z](?: [A-Z]\b(?!'[mdlv]))+")
_NOT_WORDS = {"F", "JP", "nvs", "ctxt", "??"}
_DISFLUENT = {"R", "R?", "SC", "SC?"}
_NAMES = {"A's": "Mary", "B's": "Ken", "school": "Central", "company": "Sony"}
_PLACES = ("Tokyo", "Boston", "Osaka", "London", "Sydney")


@dataclass(frozen=True)
class Error:
    """A tagged error in `words[start:end]`. Where words are missing, that range is empty."""

    tag: str  # the corpus's, such as `v_agr`
    start: int
    end: int
    correction: str


@dataclass(frozen=True)
class Turn:
    learner: bool  # otherwise the interviewer
    words: tuple[str, ...]  # punctuation stays with its word
    errors: tuple[Error, ...] = ()
    disfluencies: tuple[tuple[int, str], ...] = ()  # each repeated or corrected word, and where it stood

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Section:
    """Stages 1 and 5 are small talk. The tasks are a picture (2), a role play (3) and a story (4)."""

    stage: int
    kind: Literal["talk", "task", "followup"]
    topic: str  # of the stage's task, such as `restaurant` or `train_advanced`
    turns: tuple[Turn, ...]

    @property
    def words(self) -> list[str]:
        """All that the learner said."""
        return [word for turn in self.turns if turn.learner for word in turn.words]

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def exchanges(self) -> list[tuple[str, str]]:
        """What the interviewer said and the learner's answer. A lone "Yes." or "OK." interrupts no answer."""
        turns = [turn for turn in self.turns if turn.learner or len(turn.words) > 2 or "?" in turn.text]
        runs = [
            (learner, " ".join(turn.text for turn in run))
            for learner, run in groupby(turns, lambda turn: turn.learner)
        ]
        return [(runs[index - 1][1], text) for index, (learner, text) in enumerate(runs) if learner and index]


@dataclass(frozen=True)
class Interview:
    speaker: str  # an interview and its error-tagged copy have the same
    level: int  # SST 1 to 9, or `NATIVE_LEVEL`
    sections: tuple[Section, ...]

    @property
    def tasks(self) -> list[Section]:
        return [section for section in self.sections if section.kind == "task"]


def _name(attributes: str, text: str) -> str:
    kind = re.sub(r'.*pn="([^\s"]*).*', r"\1", attributes)
    return _NAMES.get(kind) or _PLACES[int(re.sub(r"\D", "", text) or 0) % len(_PLACES)]


def _add(words: list[str], text: str) -> None:
    for piece in _PIECE.findall(text):
        if piece in ".,?!":
            if words and words[-1][-1] not in ".,?!":
                words[-1] += piece
        elif piece.strip("'"):
            starts_sentence = not words or words[-1][-1] in ".?!"
            words.append(piece[0].upper() + piece[1:] if starts_sentence else piece)


def _turn(learner: bool, markup: str) -> Turn:
    markup = _SPELT_OUT.sub(lambda letters: letters[0].replace(" ", ""), markup)
    words: list[str] = []
    errors, disfluencies = [], []
    open_tags: list[tuple[str, str, int]] = []  # each with its attributes and its first word
    pieces = _TAG.split(markup)
    for text, closes, tag, attributes in zip(*[iter([*pieces, "", "", ""])] * 4, strict=True):
        inside = {name: its_attributes for name, its_attributes, _ in open_tags}
        if "H" in inside and text.strip():
            text = _name(inside["H"], text)
        if inside.keys() & _NOT_WORDS:
            pass
        elif inside.keys() & _DISFLUENT:
            disfluencies += [(len(words), word) for word in _PIECE.findall(text) if word not in ".,?!"]
        elif words and re.match(r"'(s|m|d|re|ve|ll)\b", text):  # a tag began inside a contraction
            _add(words, words.pop() + text)
            open_tags = [(name, rest, min(start, len(words) - 1)) for name, rest, start in open_tags]
        else:
            _add(words, text)
        if not closes:
            open_tags.append((tag, attributes, len(words)))
        elif tag in inside:
            _, attributes, start = open_tags.pop(max(i for i, t in enumerate(open_tags) if t[0] == tag))
            correction = re.search(r'crr="([^"]*)"', attributes)
            if correction and tag != "cap" and not inside.keys() & (_DISFLUENT | _NOT_WORDS - {"JP"}):
                errors.append(Error(tag, start, len(words), correction[1]))
    return Turn(learner, tuple(words), tuple(errors), tuple(disfluencies))


def _turns(markup: str) -> tuple[Turn, ...]:
    turns = (_turn(speaker == "B", body) for speaker, body in _TURN.findall(markup))
    return tuple(turn if turn.learner else replace(turn, errors=()) for turn in turns if turn.words)


def _sections(markup: str) -> Iterator[Section]:
    for stage, body in _SECTION.findall(markup):
        parts = _PART.findall(body)
        if not parts:
            yield Section(int(stage), "talk", "", _turns(body))
        topics, topic = iter(re.findall(rf"<SST_task{stage}>([^<]*)", markup)), ""
        for kind, part in parts:
            topic = next(topics, topic) if kind == "task" else topic  # a native speaker does several
            yield Section(int(stage), kind, topic, _turns(part))


def read_interview(path: Path) -> Interview:
    markup = path.read_text("utf-8")
    level = re.search(r"<SST_level>(\d)", markup)
    return Interview(
        path.stem.removeprefix("E_"), int(level[1]) if level else NATIVE_LEVEL, tuple(_sections(markup))
    )


def read_learners(folder: Path) -> list[Interview]:
    """Every learner of the corpus's `train` or `dev` folder, without error tags."""
    return [read_interview(path) for path in sorted(folder.glob("file*.txt"))]


def read_tagged(folder: Path) -> list[Interview]:
    """The learners whose errors were tagged. They are among `read_learners` too."""
    return [read_interview(path) for path in sorted(folder.glob("E_file*.txt"))]


def read_natives(folder: Path) -> list[Interview]:
    return [read_interview(path) for path in sorted(folder.glob("N_file*.txt"))]
