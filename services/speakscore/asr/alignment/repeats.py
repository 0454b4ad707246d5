"""Hides a line that was read again from the text's alignment, which would spread its words over both."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from speakscore.asr.alignment.window import Posteriorgram
from speakscore.languages.en import LANGUAGE
from speakscore.records import FRAME_S, Word

_MIN_WORDS = 3
_MIN_SHARE = 0.6  # of a repeat's words that the text has nearby; the rest may be misrecognised
_SILENCE = -20.0  # the log posterior of every phone in a hidden frame


def _repeats(text: str, transcript: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The runs of the transcript's words that the text has no place for, and has just before or after."""
    expected = [spoken for word in LANGUAGE.split(text) for spoken in LANGUAGE.spoken(word)]
    said = [(spoken, word) for word in transcript for spoken in LANGUAGE.spoken(word.text)]
    keys = [spoken for spoken, _ in said]
    for tag, place, _, start, end in SequenceMatcher(None, expected, keys).get_opcodes():
        if tag == "insert" and (count := end - start) >= _MIN_WORDS:
            nearby = set(expected[max(place - count, 0) : place + count])
            if sum(key in nearby for key in keys[start:end]) >= _MIN_SHARE * count:
                yield [word for _, word in said[start:end]]


def without_repeats(
    text: str, posteriorgrams: Sequence[Posteriorgram], transcripts: Sequence[Sequence[Word]]
) -> tuple[Sequence[Posteriorgram], Sequence[Sequence[Word]]]:
    """The posteriorgrams with silence where the text was repeated, and the transcripts without it."""
    repeated = {word for run in _repeats(text, [w for words in transcripts for w in words]) for word in run}
    if not repeated:
        return posteriorgrams, transcripts
    hidden = []
    for posteriorgram, words in zip(posteriorgrams, transcripts, strict=True):
        if intervals_s := [(word.start_s, word.end_s) for word in words if word in repeated]:
            logs, times_s = (
                posteriorgram.log_probabilities.copy(),
                (posteriorgram.encoded.frames + 0.5) * FRAME_S,
            )
            for start, end in np.searchsorted(times_s, intervals_s):
                logs[start:end, :-1], logs[start:end, -1] = _SILENCE, 0
            posteriorgram = Posteriorgram(posteriorgram.encoded, logs, posteriorgram.lexicon)
        hidden.append(posteriorgram)
    return hidden, [[word for word in words if word not in repeated] for words in transcripts]
