"""Decides from its alignment whether an accepted answer to a Japanese blank was said."""

from dataclasses import dataclass

from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.blanks import search
from speakscore.languages.ja.kana import hiragana
from speakscore.languages.ja.readings import readable
from speakscore.records import Phone, Recognition, Task
from speakscore.scoring.japanese.evidence import (
    WordEvidence,
    heard_kana,
    is_pause,
    strength,
    utterances,
    word_evidence,
)
from speakscore.scoring.japanese.miscues import MAX_COST, is_said


@dataclass(frozen=True)
class _Filling:
    words: list[WordEvidence]  # without those whose sounds no dictionary knows
    heard: list[Phone]
    added_cost: float  # of the sounds joined to it, which make it another word


def _filling(recognition: Recognition) -> _Filling:
    aligned = recognition.filling_alignment
    assert aligned
    words = readable([word.text for word in aligned.words])
    evidence, extra = word_evidence(words, aligned.words, recognition.decoded_phones)
    own = range(aligned.start, aligned.end)
    heard = [phone for index in own for phone in evidence[index].heard]
    joined = [extra[index] for index in own[1:] if index in extra]
    if heard and (before := extra.get(own.start)) and not is_pause(before[-1], heard[0]):
        joined.append(utterances(before)[-1])
    if heard and (after := extra.get(own.stop)) and not is_pause(heard[-1], after[0]):
        joined.append(utterances(after)[0])
    return _Filling(
        [evidence[index] for index in own if not (words[index].guessed and evidence[index].sound)],
        heard,
        sum(strength(part) for part in joined if not LANGUAGE.is_filler(hiragana(heard_kana(part)))),
    )


def spoken_filling(recognition: Recognition) -> int | None:
    """The index of the filling that the sounds alone bear out, or None."""
    assert recognition.filling_alignment
    filling = _filling(recognition)
    cost = sum(word.cost for word in filling.words) + filling.added_cost
    return recognition.filling_alignment.index if filling.words and cost <= MAX_COST else None


def misheard_filling(recognition: Recognition, task: Task) -> str | None:
    """The kana that were heard, where the transcript has an accepted answer and they are clearly others."""
    filling, (before, after) = _filling(recognition), task.around_blank
    if all(is_said(word, in_transcript=True) for word in filling.words):
        return None
    is_written = any(search(before, answer, after, recognition.text)[0] for answer in task.fillings)
    return hiragana(heard_kana(filling.heard)) if is_written else None
