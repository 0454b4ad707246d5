"""The error marks against the errors that the corpus's annotators tagged."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy_parts.study import table
from recipes.language.examples import CORPUS, timed
from recipes.language.labels import kind_of
from recipes.nict_jle import Interview, Section, read_natives, read_tagged
from speakscore.features.language.analysis import analyse
from speakscore.features.language.tagger import error_marks
from speakscore.records import ErrorMark, Task


def _tagged_errors(section: Section) -> list[ErrorMark]:
    """By the section's words. A missing word is on the word after it, as a mark is."""
    errors, offset = [], 0
    for turn in (turn for turn in section.turns if turn.learner):
        for error in turn.errors:
            first = min(error.start, len(turn.words) - 1)
            errors.append(ErrorMark(offset + first, offset + max(first, error.end - 1), kind_of(error)))
        offset += len(turn.words)
    return errors


def _overlapping(mark: ErrorMark, others: Sequence[ErrorMark]) -> list[ErrorMark]:
    return [o for o in others if o.first_word <= mark.last_word and mark.first_word <= o.last_word]


def _marked(interviews: Sequence[Interview]) -> list[tuple[Section, list[ErrorMark]]]:
    sections = (section for interview in interviews for section in interview.sections)
    analysed = ((section, analyse(timed(section.words), Task())) for section in sections)
    return [(section, error_marks(found.tokens, found.tags)) for section, found in analysed if found]


def marks() -> str:
    right, right_kind, found = [], [], []
    for section, made in _marked(read_tagged(CORPUS / "dev")):
        tagged = _tagged_errors(section)
        found += [bool(_overlapping(error, made)) for error in tagged]
        for mark in made:
            kinds = [error.kind for error in _overlapping(mark, tagged)]
            right.append(bool(kinds))
            right_kind += [mark.kind in kinds] if kinds else []
    natives = _marked(read_natives(CORPUS / "dev"))
    native_rate = 100 * sum(len(made) for _, made in natives) / sum(len(part.words) for part, _ in natives)
    return table(
        f"{len(right)} marks against {len(found)} tagged errors",
        ["Precision", "Recall", "Right kind, of the right marks", "Marks in 100 words of natives"],
        [[*(f"{np.mean(hits):.3f}" for hits in (right, found, right_kind)), f"{native_rate:.2f}"]],
    )
