"""Features of each word and each span, computed from the forced alignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speakscore.languages.en import LANGUAGE, VOWELS, written_pronunciations
from speakscore.records import (
    WORST_NATS,
    FramePredictions,
    Recognition,
    Span,
    Word,
    by_span,
    span_borders_s,
    span_numbers,
)
from speakscore.scoring.word_matching import match_words

WORD_EVIDENCE = (
    *("phones", "skipped", "confidence", "agrees", "posterior", "worst_posterior", "peak", "worst_peak"),
    *("likelihood", "worst_likelihood", "clarity", "vowel_posterior", "last_peak"),
    *("phone_length", "longest_phone", "pause_before", "pause_after"),
)
_COLUMN = {name: column for column, name in enumerate(WORD_EVIDENCE)}


def _word_row(word: Word, agrees: bool, before_s: float, after_s: float) -> list[float]:
    pauses = [min(before_s, 1.0), min(after_s, 1.0)]
    if not word.phones:
        count = len(written_pronunciations(word.text)[0])
        return [count, 1, WORST_NATS, agrees, 0, 0, 0, 0, WORST_NATS, WORST_NATS, 0.5, 0, 0, 0, 0, *pauses]
    phones, count = word.phones, len(word.phones)
    lengths_s, nats = [phone.duration_s for phone in phones], [phone.nats for phone in phones]
    posteriors, peaks = [phone.posterior for phone in phones], [phone.peak for phone in phones]
    return [
        *(count, 0, word.nats, agrees),
        *(sum(posteriors) / count, min(posteriors), sum(peaks) / count, min(peaks)),
        *(sum(nats) / count, min(nats), sum(phone.clarity for phone in phones) / count),
        min((phone.posterior for phone in phones if phone.symbol in VOWELS), default=min(posteriors)),
        *(peaks[-1], sum(lengths_s) / count, max(lengths_s), *pauses),
    ]


def _word_evidence(words: Sequence[Word], transcript: Sequence[Word]) -> np.ndarray:
    """A row of `WORD_EVIDENCE` for each word, of the given text or of the transcript itself."""
    agrees = [True] * len(words)
    if words is not transcript:
        agrees = [match.exact for match in match_words([word.text for word in words], transcript, LANGUAGE)]
    gaps_s = [1.0, *(after.start_s - before.end_s for before, after in pairwise(words)), 1.0]
    return np.array(list(map(_word_row, words, agrees, gaps_s, gaps_s[1:])), float)


ACOUSTIC_EVIDENCE = (
    *("skipped", "confidence", "agrees", "posterior", "worst_posterior", "peak", "worst_peak"),
    *("likelihood", "worst_likelihood", "clarity", "vowel_posterior"),
)
TIMING_EVIDENCE = (
    "phone_rate",
    "articulation",
    "pause_share",
    "pause_rate",
    "longest_pause",
    "lengthening",
    "unaligned_speech",
)
SPAN_EVIDENCE = (*ACOUSTIC_EVIDENCE, "weak_confidence", "weak_posterior", *TIMING_EVIDENCE)


def _span_evidence(words: Sequence[Word], rows: np.ndarray, span: Span, speech_s: float) -> list[float]:
    """Compute `SPAN_EVIDENCE` from a span's words and their rows. None of it grows with length."""
    acoustic = np.average(
        rows[:, [_COLUMN[name] for name in ACOUSTIC_EVIDENCE]], axis=0, weights=rows[:, 0] ** 0.5
    )
    weak = np.percentile(rows[:, [_COLUMN["confidence"], _COLUMN["posterior"]]], 15, axis=0)
    aligned = [word for word in words if word.phones]
    phones = max(1, sum(len(word.phones) for word in aligned))
    spoken_s = sum(word.duration_s for word in aligned) + 0.05
    whole_s = max(span.end_s - span.start_s, spoken_s, speech_s)
    pauses_s = [after.start_s - before.end_s for before, after in pairwise(aligned)]
    return [
        *acoustic,
        *weak,
        np.log(phones / whole_s),
        np.log(phones / spoken_s),
        1 - spoken_s / whole_s,
        sum(pause_s > 0.14 for pause_s in pauses_s) / max(len(pauses_s), 1),
        np.log1p(max(pauses_s, default=0.0)),
        float(np.log(np.percentile(rows[:, _COLUMN["longest_phone"]], 75) + 0.05)),
        max(0.0, 1 - spoken_s / max(speech_s, 0.05)),
    ]


def _speech_times_s(recognition: Recognition) -> np.ndarray:
    """The seconds of speech that the VAD found in each span, up to the middle of the pauses around it."""
    edges_s = np.array([[interval.start_s, interval.end_s] for interval in recognition.speech_intervals])
    ends_s = np.cumsum(edges_s[:, 1] - edges_s[:, 0])
    cumulative_s = np.column_stack([ends_s - (edges_s[:, 1] - edges_s[:, 0]), ends_s])
    borders_s = [0, *span_borders_s(recognition.spans), edges_s[-1, 1]]
    return np.diff(np.interp(borders_s, edges_s.ravel(), cumulative_s.ravel()))


@dataclass(frozen=True)
class Evidence:
    """The features of one aligned word sequence: the transcript, or the given text."""

    embeddings: np.ndarray  # a row for each word
    words: np.ndarray  # a row of `WORD_EVIDENCE` for each word
    span_of: np.ndarray  # each word's span
    spans: np.ndarray  # a row of `SPAN_EVIDENCE` for each span; NaN where it has none of the words
    span_embeddings: np.ndarray  # the mean embedding of each span's aligned words, or NaN
    predictions: FramePredictions


def gather_evidence(recognition: Recognition, of_text: bool) -> Evidence:
    source = recognition.text_alignment if of_text else recognition
    assert source is not None and source.embeddings is not None and source.predictions is not None
    rows = _word_evidence(source.words, recognition.words)
    span_of, slices = span_numbers(source.words, recognition.spans), by_span(source.words, recognition.spans)
    spans = np.full((len(recognition.spans), len(SPAN_EVIDENCE)), np.nan)
    means = np.full((len(spans), source.embeddings.shape[1]), np.nan, np.float32)
    for number, speech_s in enumerate(_speech_times_s(recognition)):
        if len(rows[span_words := slices[number]]):
            spans[number] = _span_evidence(
                source.words[span_words], rows[span_words], recognition.spans[number], speech_s
            )
            means[number] = np.average(
                source.embeddings[span_words], axis=0, weights=1.001 - rows[span_words, _COLUMN["skipped"]]
            )
    return Evidence(source.embeddings, rows, span_of, spans, means, source.predictions)
