"""Feature version 1's frame scorer: a small network that scores spans and words from encoder frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec import structs

from speakscore.asr.acoustic.files import frame_scorer_file
from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import EncoderStates, pooling_edges_s
from speakscore.inference.onnx_session import Session
from speakscore.records import FramePredictions, Recognition, Word, by_span

LAYERS = (2, 3, 4, 5)
_PHONE_CUES = ("likelihood", "posterior", "peak", "clarity", "length", "confidence", "starts_word")
# A poor alignment means one thing for a word that the decoder chose and another for a word that it was given.
CUES = (*_PHONE_CUES, *(f"text_{cue}" for cue in _PHONE_CUES), "unlike_transcript", "only_span", "of_text")
_SILENCE = CLASSES.index("silence")


@dataclass(frozen=True)
class SpanInputs:
    """The network's inputs for one span, with a row for every two frames."""

    states: np.ndarray
    phones: np.ndarray  # indices into `CLASSES`; silence where no phone lies
    cues: np.ndarray  # `CUES`, each about as large as 1
    words: np.ndarray  # a row for each word, 1 where it lies


def _mean_of_pairs(rows: np.ndarray) -> np.ndarray:
    return (rows[::2] + np.concatenate([rows[1::2], rows[len(rows) // 2 * 2 :]])) / 2


def _frame_features(words: Sequence[Word], times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The aligned phone, its cues and a mask of the words, with a row for each of the times."""
    phones, cues = np.full(len(times_s), _SILENCE), np.zeros((len(times_s), len(_PHONE_CUES)), np.float32)
    inside = np.zeros((len(times_s), len(words)), np.float32)
    for number, word in enumerate(words):
        for phone in word.phones:
            frames = slice(*np.searchsorted(times_s, [phone.start_s, phone.end_s]))
            phones[frames], inside[frames, number] = CLASSES.index(phone.symbol), 1
            cues[frames] = (
                phone.nats / 3,
                *(2 * share - 1 for share in (phone.posterior, phone.peak, phone.clarity)),
                *(np.log(phone.duration_s / 0.1), word.nats / 3, phone is word.phones[0]),
            )
    return phones, cues, inside


def inputs_by_span(recognition: Recognition, windows: Sequence[EncodedWindow]) -> Iterator[list[SpanInputs]]:
    """For each span, the inputs from the transcript's alignment, and then from the text's if there is one."""
    states, spans = EncoderStates(windows), recognition.spans
    sequences = (
        [recognition.words, recognition.text_alignment.words]
        if recognition.text_alignment
        else [recognition.words]
    )
    for (start_s, end_s), *words in zip(
        pairwise(pooling_edges_s(spans, windows)),
        *([sequence[part] for part in by_span(sequence, spans)] for sequence in sequences),
        strict=True,
    ):
        frames, times_s = (
            _mean_of_pairs(states.between(start_s, end_s, LAYERS)),
            states.times_s(start_s, end_s),
        )
        features, inputs = [_frame_features(span_words, times_s) for span_words in words], []
        for of_text, (phones, cues, inside) in enumerate(features):
            context = np.full((len(phones), 2), [len(spans) == 1, of_text])
            all_cues = np.column_stack(
                [cues * (not of_text), cues * of_text, phones != features[0][0], context]
            )
            inputs.append(
                SpanInputs(
                    frames, phones[::2], _mean_of_pairs(all_cues.astype(np.float32)), _mean_of_pairs(inside).T
                )
            )
        yield inputs


class FrameScorer:
    def __init__(self, model: bytes) -> None:
        self._session = Session(model)

    def _predict(self, span: SpanInputs) -> list[np.ndarray]:
        whole = np.ones((1, len(span.phones)), np.float32)
        words = np.vstack([span.words, whole])  # so that there is a row, even with no word
        span_scores, word_scores = self._session.run(vars(span) | {"words": words, "spans": whole})
        return [span_scores, word_scores[:-1]]

    def with_predictions(self, recognition: Recognition, windows: Sequence[EncodedWindow]) -> Recognition:
        by_sequence = zip(
            *(list(map(self._predict, inputs)) for inputs in inputs_by_span(recognition, windows)),
            strict=True,
        )
        predictions = [
            FramePredictions(*map(np.concatenate, zip(*outputs, strict=True))) for outputs in by_sequence
        ]
        text_alignment = recognition.text_alignment and structs.replace(
            recognition.text_alignment, predictions=predictions[1]
        )
        return structs.replace(recognition, predictions=predictions[0], text_alignment=text_alignment)


@cache
def shipped_frame_scorer() -> FrameScorer:
    return FrameScorer(frame_scorer_file().read_bytes())
