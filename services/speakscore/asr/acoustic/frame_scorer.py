"""A small network that marks each span and word, from the encoder's frames and their alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec import structs

from speakscore.asr.acoustic.files import frame_scorer_file
from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import States, span_reach_s
from speakscore.inference.onnx_session import Session
from speakscore.records import FramePredictions, Recognition, Word, by_span

LAYERS = (2, 3, 4, 5)
_PHONE_CUES = ("likelihood", "posterior", "peak", "clarity", "length", "confidence", "starts_word")
# A poor fit means one thing for a word that the decoder chose and another for a word that it was given.
CUES = (*_PHONE_CUES, *(f"text_{cue}" for cue in _PHONE_CUES), "unlike_transcript", "only_span", "of_text")
_SILENCE = CLASSES.index("silence")


@dataclass(frozen=True)
class SpanInputs:
    """One span as the network takes it, with a row for every two frames."""

    states: np.ndarray
    phones: np.ndarray  # numbers in `CLASSES`; silence where no phone lies
    cues: np.ndarray  # `CUES`, each about as large as 1
    words: np.ndarray  # a row for each word, 1 where it lies


def _in_pairs(rows: np.ndarray) -> np.ndarray:
    return (rows[::2] + np.concatenate([rows[1::2], rows[len(rows) // 2 * 2 :]])) / 2


def _laid(words: Sequence[Word], times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The phones, their cues and the words, with a row for each of the times."""
    phones, cues = np.full(len(times_s), _SILENCE), np.zeros((len(times_s), len(_PHONE_CUES)), np.float32)
    inside = np.zeros((len(times_s), len(words)), np.float32)
    for number, word in enumerate(words):
        for phone in word.phones:
            own = slice(*np.searchsorted(times_s, [phone.start_s, phone.end_s]))
            phones[own], inside[own, number] = CLASSES.index(phone.symbol), 1
            cues[own] = (
                phone.nats / 3,
                *(2 * share - 1 for share in (phone.posterior, phone.peak, phone.clarity)),
                *(np.log(phone.duration_s / 0.1), word.nats / 3, phone is word.phones[0]),
            )
    return phones, cues, inside


def passages(recognition: Recognition, heard: Sequence[EncodedWindow]) -> Iterator[list[SpanInputs]]:
    """Each span with its words of the transcript and, where there is a text, with its words of that too."""
    states, spans = States(heard), recognition.spans
    rows = (
        [recognition.words, recognition.text_alignment.words]
        if recognition.text_alignment
        else [recognition.words]
    )
    for (start_s, end_s), *words in zip(
        pairwise(span_reach_s(spans, heard)),
        *([row[own] for own in by_span(row, spans)] for row in rows),
        strict=True,
    ):
        frames, times_s = _in_pairs(states.between(start_s, end_s, LAYERS)), states.times_s(start_s, end_s)
        laid, found = [_laid(own, times_s) for own in words], []
        for of_text, (phones, cues, inside) in enumerate(laid):
            setting = np.full((len(phones), 2), [len(spans) == 1, of_text])
            every = np.column_stack([cues * (not of_text), cues * of_text, phones != laid[0][0], setting])
            found.append(
                SpanInputs(frames, phones[::2], _in_pairs(every.astype(np.float32)), _in_pairs(inside).T)
            )
        yield found


class FrameScorer:
    def __init__(self, model: bytes) -> None:
        self._session = Session(model)

    def _mark(self, passage: SpanInputs) -> list[np.ndarray]:
        whole = np.ones((1, len(passage.phones)), np.float32)
        words = np.vstack([passage.words, whole])  # so that there is a row, even with no word
        spans, marks = self._session.run(vars(passage) | {"words": words, "spans": whole})
        return [spans, marks[:-1]]

    def marked(self, recognition: Recognition, heard: Sequence[EncodedWindow]) -> Recognition:
        if not recognition.words:
            return recognition
        rows = zip(*(list(map(self._mark, own)) for own in passages(recognition, heard)), strict=True)
        marks = [FramePredictions(*map(np.concatenate, zip(*row, strict=True))) for row in rows]
        fit = recognition.text_alignment and structs.replace(recognition.text_alignment, predictions=marks[1])
        return structs.replace(recognition, predictions=marks[0], text_alignment=fit)


@cache
def shipped_frame_scorer(feature_version: int) -> FrameScorer:
    return FrameScorer(frame_scorer_file(feature_version).read_bytes())
