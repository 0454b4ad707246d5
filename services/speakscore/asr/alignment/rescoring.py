"""Settles a window's transcript: the decoder guesses, and the phones that the encoder heard decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from speakscore.asr.alignment.window import Window
from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import confidence
from speakscore.languages.en import LANGUAGE
from speakscore.records import FRAME_S, Word

_PHONE_WEIGHT = 0.1  # against the decoder's log probability, since each frame of a phone counts
_LEFT_OUT_FRAMES = 60  # of speech, which is several words
_LEAST_GAIN = 0.7  # nats a frame
_INVENTED_RUN = 3  # transcript words in a row with no sound of their own


@dataclass(frozen=True)
class AlignedHypothesis:
    guess: Hypothesis
    words: list[Word]
    score: float  # of their alignment with the phones


def _aligned(whisper: Whisper, window: Window, guess: Hypothesis) -> AlignedHypothesis:
    written = whisper.written_words(guess.ids, LANGUAGE)
    aligned, score = window.align([text for text, _ in written])
    if not any(word.phones for word in aligned):
        return AlignedHypothesis(guess, [], score)
    words = [
        replace(word, confidence=confidence(guess.log_probabilities[own]))
        for word, (_, own) in zip(aligned, written, strict=True)
    ]
    runs = [list(run) for _, run in groupby(words, lambda word: bool(word.phones))]
    return AlignedHypothesis(
        guess, [word for run in runs if run[0].phones or len(run) < _INVENTED_RUN for word in run], score
    )


def _best_guess(whisper: Whisper, window: Window) -> Hypothesis:
    guesses = window.heard.guesses
    # One length for all, or the shortest guess would be the likeliest.
    token_count = 1 + float(np.mean([len(guess.ids) for guess in guesses]))
    # Many guesses differ only in case and punctuation.
    said = {
        guess: tuple(word.strip(".,!?").lower() for word in LANGUAGE.split(whisper.decoder.text(guess.ids)))
        for guess in guesses
    }
    fits = {words: window.fit(words) for words in set(said.values())}
    return max(guesses, key=lambda guess: token_count * guess.mean + _PHONE_WEIGHT * fits[said[guess]])


def _unheard(window: Window, words: Sequence[Word]) -> list[slice]:
    """The frames before the first word and after the last."""
    if not words:
        return []
    start, end = np.searchsorted(window.heard.frames * FRAME_S, [words[0].start_s, words[-1].end_s])
    return [slice(0, start), slice(end, len(window.heard.frames))]


def best_transcript(whisper: Whisper, window: Window) -> AlignedHypothesis:
    """Whisper sometimes starts late or stops early. What it left is decoded alone, and kept if it fits."""
    best = _aligned(whisper, window, _best_guess(whisper, window))
    for part in _unheard(window, best.words):
        if (speech_frames := window.is_speech[part].sum()) < _LEFT_OUT_FRAMES:
            continue
        more = whisper.decode_part(window.heard, part)
        first, second = (more, best.guess) if part.start == 0 else (best.guess, more)
        longer = _aligned(
            whisper,
            window,
            Hypothesis(first.ids + second.ids, first.log_probabilities + second.log_probabilities),
        )
        if longer.score - best.score > _LEAST_GAIN * speech_frames:
            best = longer
    return best
