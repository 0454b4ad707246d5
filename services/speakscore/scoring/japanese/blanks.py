"""Decides from its alignment whether an accepted answer to a Japanese blank was said."""

from dataclasses import dataclass

from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.blanks import search
from speakscore.languages.ja.kana import hiragana
from speakscore.languages.ja.matching import is_within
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
from speakscore.scoring.japanese.miscues import MAX_COST, bears_out_transcript, transcript_words, unclear_cost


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


def doubtful_filling(recognition: Recognition, task: Task) -> str | None:
    """The kana that were heard, if they earn no credit and a person might hear an accepted answer in them.

    That is so where the transcript has one, or where they come close and the transcript has other sounds.
    """
    filling, (before, after) = _filling(recognition), task.around_blank
    heard = heard_kana(filling.heard)
    if any(search(before, answer, after, recognition.text)[0] for answer in task.fillings):
        return None if all(map(bears_out_transcript, filling.words)) else hiragana(heard)
    written = "".join(word.pronunciations[0].sound for word in transcript_words(recognition))
    sound, cost = "".join(word.sound for word in filling.words), sum(word.cost for word in filling.words)
    is_close = MAX_COST < cost + filling.added_cost <= unclear_cost(sound)
    return hiragana(heard) if is_close and not is_within(heard, written) else None
