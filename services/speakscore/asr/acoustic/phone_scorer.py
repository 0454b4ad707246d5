"""The phone scorer: a small network that scores phones, words and spans from their pooled encoder states."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from speakscore.asr.acoustic.files import phone_scorer_file
from speakscore.asr.acoustic.phone_classifier import Classified, PhoneClassifier
from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.acoustic.segments import LAYERS, Frames, Segments, segments_of
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import EncoderStates, pooling_edges_s
from speakscore.inference.onnx_session import Session
from speakscore.records import Recognition, Word, by_span

_DECODER_WIDTH = 1536  # the last columns of a text's embeddings


@dataclass(frozen=True)
class AlignedSpan:
    """One span's words, of the transcript or of the text, as the networks see them."""

    words: tuple[Word, ...]
    segments: Segments
    classified: Classified
    decoder_states: np.ndarray | None  # of each word of a text, under teacher forcing
    is_alone: bool  # the answer has no other span

    @property
    def of_text(self) -> bool:
        return self.decoder_states is not None

    def _cues(self) -> np.ndarray:
        segments, log_odds = self.segments, self.classified.log_odds
        rows = np.arange(len(log_odds))
        halves = segments.posteriors.reshape(len(rows), -1, len(CLASSES))[rows, 1:3, segments.phones]
        of_phones = np.column_stack([log_odds / 4, np.tanh(log_odds / 2), halves, self.classified.stress / 4])
        confidences = np.array([*(word.nats / 3 for word in self.words), 0])[segments.word_numbers]
        evidence = np.column_stack([confidences, of_phones * segments.is_phone[:, None]])
        # Evidence means one thing for a word that the decoder chose, and another for one that it was given.
        by_source = evidence * self.of_text, evidence * (not self.of_text)
        context = np.full((len(rows), 2), [self.of_text, self.is_alone])
        return np.hstack([segments.posteriors, segments.cues, *by_source, context], dtype=np.float32)

    @property
    def inputs(self) -> dict[str, np.ndarray]:
        """The scorer's inputs. They have one more word, without segments, so that there always is one."""
        numbers = np.arange(len(self.words) + 1)
        decoder_states = np.zeros((len(numbers), _DECODER_WIDTH), np.float32)
        decoder_states[:-1] = 0 if self.decoder_states is None else self.decoder_states
        return {
            "states": np.asarray(self.segments.states, np.float32),
            "decoder_states": decoder_states,
            "phones": self.segments.phones,
            "cues": self._cues(),
            "words": (self.segments.word_numbers[:, None] == numbers).astype(np.float32),
            "spans": np.ones((len(self.segments.phones), 1), np.float32),
        }


def span_aligner(
    recognition: Recognition,
    windows: Sequence[EncodedWindow],
    log_probabilities: np.ndarray,
    classifier: PhoneClassifier,
) -> Callable[[int], list[AlignedSpan]]:
    """A function from a span's number to the span with the transcript's words, and then with any text's.

    `log_probabilities` are the phone model's, for the frames of all the windows.
    """
    spans, text = recognition.spans, recognition.text_alignment
    sources: list[tuple[tuple[Word, ...], np.ndarray | None]] = [(recognition.words, None)]
    if text and text.embeddings is not None:
        sources.append((text.words, text.embeddings[:, -_DECODER_WIDTH:]))
    parts = list(zip(*(by_span(words, spans) for words, _ in sources), strict=True))
    states, edges_s = EncoderStates(windows), pooling_edges_s(spans, windows)
    encoded_frames = np.concatenate([window.frames for window in windows])

    def aligned(number: int) -> list[AlignedSpan]:
        start_s, end_s = edges_s[number : number + 2]
        rows = np.searchsorted(encoded_frames, states.frames(start_s, end_s))
        frames = Frames(
            states.times_s(start_s, end_s),
            states.between(start_s, end_s, LAYERS),
            np.exp(log_probabilities[rows]),
        )
        both = []
        for (words, forced), part in zip(sources, parts[number], strict=True):
            segments = segments_of(words[part], frames)
            decoder_states = None if forced is None else forced[part]
            both.append(
                AlignedSpan(words[part], segments, classifier(segments), decoder_states, len(spans) == 1)
            )
        return both

    return aligned


@dataclass(frozen=True)
class Ratings:
    """What raters would give a span, from 0 to 10."""

    span: np.ndarray  # overall, pronunciation, fluency and prosody
    words: np.ndarray
    phones: np.ndarray  # one for each segment


class PhoneScorer:
    def __init__(self, model: bytes) -> None:
        self._session = Session(model)

    def __call__(self, span: AlignedSpan) -> Ratings:
        spans, words, phones = self._session.run(span.inputs)
        return Ratings(spans[0], words[:-1], phones)


@cache
def shipped_phone_scorer(feature_version: int) -> PhoneScorer:
    return PhoneScorer(phone_scorer_file(feature_version).read_bytes())
