"""Chooses a window's transcript by rescoring the decoder's n-best list with forced-alignment scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import confidence
from speakscore.languages.en import LANGUAGE
from speakscore.records import FRAME_S, Word

_PHONE_WEIGHT = 0.1  # against the decoder's log probability, since each frame of a phone counts
_MIN_UNTRANSCRIBED_FRAMES = 60  # of speech, which is several words
_MIN_GAIN = 0.7  # nats per frame
_HALLUCINATED_RUN = 3  # consecutive transcript words that the aligner skipped


@dataclass(frozen=True)
class AlignedHypothesis:
    hypothesis: Hypothesis
    words: list[Word]
    score: float  # of the words' forced alignment


def _aligned(whisper: Whisper, posteriorgram: Posteriorgram, hypothesis: Hypothesis) -> AlignedHypothesis:
    written = whisper.written_words(hypothesis.ids, LANGUAGE)
    aligned, score = posteriorgram.align([text for text, _ in written])
    if not any(word.phones for word in aligned):
        return AlignedHypothesis(hypothesis, [], score)
    words = [
        replace(word, confidence=confidence(hypothesis.log_probabilities[tokens]))
        for word, (_, tokens) in zip(aligned, written, strict=True)
    ]
    runs = [list(run) for _, run in groupby(words, lambda word: bool(word.phones))]
    return AlignedHypothesis(
        hypothesis,
        [word for run in runs if run[0].phones or len(run) < _HALLUCINATED_RUN for word in run],
        score,
    )


def _best_hypothesis(whisper: Whisper, posteriorgram: Posteriorgram) -> Hypothesis:
    hypotheses = posteriorgram.encoded.hypotheses
    # Many hypotheses differ only in case and punctuation.
    words_of = {
        hypothesis: tuple(
            word.strip(".,!?").lower() for word in LANGUAGE.split(whisper.decoder.text(hypothesis.ids))
        )
        for hypothesis in hypotheses
    }
    alignment_scores = {words: posteriorgram.alignment_score(words) for words in set(words_of.values())}
    decoder_scores = whisper.comparable_scores(hypotheses)
    phone_scores = [_PHONE_WEIGHT * alignment_scores[words_of[hypothesis]] for hypothesis in hypotheses]
    return hypotheses[int(np.argmax(np.add(decoder_scores, phone_scores)))]


def _untranscribed_ends(posteriorgram: Posteriorgram, words: Sequence[Word]) -> list[slice]:
    """The frames before the first word, and those after the last."""
    if not words:
        return []
    start, end = np.searchsorted(posteriorgram.encoded.frames * FRAME_S, [words[0].start_s, words[-1].end_s])
    return [slice(0, start), slice(end, len(posteriorgram.encoded.frames))]


def best_transcript(whisper: Whisper, posteriorgram: Posteriorgram) -> AlignedHypothesis:
    """The best hypothesis of a window, aligned.

    Whisper sometimes starts late or stops early. The speech that it left out is decoded alone, and added if
    that raises the alignment score enough.
    """
    best = _aligned(whisper, posteriorgram, _best_hypothesis(whisper, posteriorgram))
    for part in _untranscribed_ends(posteriorgram, best.words):
        if (speech_frames := posteriorgram.is_speech[part].sum()) < _MIN_UNTRANSCRIBED_FRAMES:
            continue
        extra = whisper.decode_part(posteriorgram.encoded, part)
        first, second = (extra, best.hypothesis) if part.start == 0 else (best.hypothesis, extra)
        longer = _aligned(
            whisper,
            posteriorgram,
            Hypothesis(first.ids + second.ids, first.log_probabilities + second.log_probabilities),
        )
        if longer.score - best.score > _MIN_GAIN * speech_frames:
            best = longer
    return best
