"""Forced alignment with pocketsphinx's native English model. It serves any recogniser."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pocketsphinx import Decoder

from speakscore.asr.vad import Speech
from speakscore.languages.en import written_pronunciations
from speakscore.preemption import checkpoint
from speakscore.records import FRAME_S, Phone, Word

_STEP_S = 0.01
# Wide beams, or weak speakers fail to align. Scoring every other frame halves the time.
_SEARCH = {"beam": 1e-80, "wbeam": 1e-60, "pbeam": 1e-80, "ds": 2, "topn": 2}
_NATS = 1024 * math.log(1.0001)  # scores are logarithms to base 1.0001, shifted by ten bits


def _decode_utterance(decoder: Decoder, pcm: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()


def _phones(word: Any, starts_s: np.ndarray) -> tuple[Phone, ...]:
    """The phones of an aligned word.

    If it spans a silence cut from the window, only its longer side is kept.
    """
    word_frames_s = starts_s[word.start : word.start + word.duration]
    side_s = max(np.split(word_frames_s, np.flatnonzero(np.diff(word_frames_s) > 1.5 * _STEP_S) + 1), key=len)

    def phone(part: Any) -> Phone:
        edges_s = starts_s[part.start], starts_s[part.start + part.duration - 1] + _STEP_S
        start_s, end_s = np.clip(edges_s, side_s[0], side_s[-1] + _STEP_S).round(2).tolist()
        return Phone(part.name, start_s, end_s, part.score * _NATS)

    return tuple(map(phone, word))


def _align_window(speech: Speech, window: np.ndarray, words: Sequence[Word]) -> Sequence[Word]:
    checkpoint()
    # A new decoder each time, since a used one keeps its noise estimate from earlier audio.
    decoder = Decoder(lm=None, dict=None, bestpath=False, loglevel="FATAL", **_SEARCH)
    for index, word in enumerate(words):
        for variant, phones in enumerate(written_pronunciations(word.text), 1):
            decoder.add_word(f"w{index}" + (f"({variant})" if variant > 1 else ""), " ".join(phones), False)
    pcm = (np.clip(speech.window_samples(window), -1, 1) * 32767).astype(np.int16).tobytes()
    try:
        decoder.set_align_text(" ".join(f"w{index}" for index in range(len(words))))
        _decode_utterance(decoder, pcm)
        decoder.set_alignment()
        _decode_utterance(decoder, pcm)
    except RuntimeError:
        return words
    starts_s = (window[:, None] * FRAME_S + [0, _STEP_S]).ravel()
    aligned = [_phones(entry, starts_s) for entry in decoder.get_alignment() if entry.name.startswith("w")]
    if len(aligned) != len(words) or not all(aligned):
        return words
    return [
        replace(word, start_s=phones[0].start_s, end_s=phones[-1].end_s, phones=phones)
        for word, phones in zip(words, aligned, strict=True)
    ]


def align_words(speech: Speech, words: Sequence[Word]) -> tuple[Word, ...]:
    """Align the words to phones.

    Where a window cannot be aligned, its words keep the recogniser's times and get no phones.
    """
    borders_s = [window[0] * FRAME_S for window in speech.windows[1:]]
    cuts = [0, *np.searchsorted([word.middle_s for word in words], borders_s), len(words)]
    return tuple(
        word
        for window, start, end in zip(speech.windows, cuts, cuts[1:], strict=False)
        if end > start
        for word in _align_window(speech, window, words[start:end])
    )
