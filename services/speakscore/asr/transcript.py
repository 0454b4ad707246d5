"""Settles a window's transcript: the decoder guesses, and the phones that the encoder heard decide."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from speakscore.asr.speech import FRAME_S
from speakscore.asr.whisper.model import Whisper
from speakscore.asr.window import Window
from speakscore.languages.en import LANGUAGE
from speakscore.records import Word

_PHONE_WEIGHT = 0.1  # against the decoder's log probability, since each frame of a phone counts
_LEFT_OUT_FRAMES = 60  # of speech, which is several words
_LEAST_GAIN = 0.7  # nats a frame
_INVENTED_RUN = 3  # transcript words in a row with no sound of their own


@dataclass(frozen=True)
class _Draft:
    ids: tuple[int, ...]
    words: list[tuple[Word, slice]]  # each with its tokens
    score: float


def _draft(whisper: Whisper, window: Window, ids: tuple[int, ...]) -> _Draft:
    written = whisper.written_words(ids, LANGUAGE)
    aligned, score = window.align([text for text, _ in written])
    words = [(word, tokens) for word, (_, tokens) in zip(aligned, written, strict=True)]
    if not any(word.phones for word in aligned):
        return _Draft(ids, [], score)
    runs = [(heard, list(run)) for heard, run in groupby(words, lambda pair: bool(pair[0].phones))]
    return _Draft(
        ids, [pair for heard, run in runs if heard or len(run) < _INVENTED_RUN for pair in run], score
    )


def _best_guess(whisper: Whisper, window: Window) -> tuple[int, ...]:
    guesses = window.heard.guesses
    # One length for all, or the shortest guess would be the likeliest.
    token_count = 1 + np.mean([len(guess.ids) for guess in guesses])
    worth = [
        token_count * guess.log_probability
        + _PHONE_WEIGHT * window.fit(LANGUAGE.split(whisper.decoder.text(guess.ids)))
        for guess in guesses
    ]
    return guesses[int(np.argmax(worth))].ids


def _unheard(window: Window, draft: _Draft) -> list[slice]:
    """The frames before the first word and after the last."""
    if not draft.words:
        return []
    times_s = [draft.words[0][0].start_s, draft.words[-1][0].end_s]
    start, end = np.searchsorted(window.heard.frames * FRAME_S, times_s)
    return [slice(0, start), slice(end, len(window.heard.frames))]


def _completed(whisper: Whisper, window: Window, draft: _Draft) -> _Draft:
    """Whisper sometimes starts late or stops early. What it left is decoded alone, and kept if it fits."""
    for part in _unheard(window, draft):
        if (speech_frames := window.is_speech[part].sum()) < _LEFT_OUT_FRAMES:
            continue
        more = whisper.decode_part(window.heard, part).ids
        longer = _draft(whisper, window, more + draft.ids if part.start == 0 else draft.ids + more)
        if longer.score - draft.score > _LEAST_GAIN * speech_frames:
            draft = longer
    return draft


def best_transcript(whisper: Whisper, window: Window) -> tuple[list[Word], float]:
    """The aligned words, and how well they fit the phones."""
    draft = _completed(whisper, window, _draft(whisper, window, _best_guess(whisper, window)))
    if not draft.words:
        return [], draft.score
    forced, _ = whisper.force(window.heard, LANGUAGE, draft.ids)
    return [
        replace(word, confidence=float(np.exp(forced[own].mean()))) for word, own in draft.words
    ], draft.score
