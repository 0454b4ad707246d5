"""Whisper on speech alone, in short windows that are decoded together."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from speakscore.asr.encoded_window import EncodedWindow, Hypothesis
from speakscore.asr.recognisers.base import RecogniserError, Transcription
from speakscore.asr.recognisers.whisper import forcing
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS, Decoder
from speakscore.asr.recognisers.whisper.encoder import ALL_FRAMES, TAIL_FRAMES, Encoder
from speakscore.asr.recognisers.whisper.search import SearchResult, confidence, search
from speakscore.asr.vad import Speech
from speakscore.languages import Language
from speakscore.records import FRAME_S, Word
from speakscore.settings.speech import SpeechSettings

_BATCH_WINDOWS = 3
_MIN_DECODER_FRAMES, _MIN_SILENCE_FRAMES = 400, 75
_MIN_COVERAGE = 0.65  # the share of a window's speech that its words should cover


def _standardised(states: np.ndarray) -> np.ndarray:
    return (states / np.sqrt(np.einsum("ij,ij->i", states, states) / states.shape[1])[:, None]).astype(
        np.float16
    )


def _without_loop(hypothesis: Hypothesis) -> Hypothesis:
    """Cut a run of three or more repeats at the end of a hypothesis down to one."""
    ids = hypothesis.ids
    for period in range(1, len(ids) // 3 + 1):
        start = len(ids) - period
        while start > 0 and ids[start - 1] == ids[start - 1 + period]:
            start -= 1
        if len(ids) - start >= max(3 * period, 8):
            return replace(
                hypothesis,
                ids=ids[: start + period],
                log_probabilities=hypothesis.log_probabilities[: start + period],
            )
    return hypothesis


def _without_loops(result: SearchResult) -> tuple[Hypothesis, ...]:
    return tuple(map(_without_loop, result.hypotheses)) if result.looped else result.hypotheses


def spoken_language(windows: Sequence[EncodedWindow]) -> dict[str, float]:
    """Each language's probability over all the windows. It is empty for an English-only checkpoint."""
    lengths = [len(window.frames) for window in windows]
    means = np.average([list(window.languages.values()) for window in windows], axis=0, weights=lengths)
    return dict(zip(windows[0].languages, means.tolist(), strict=True))


def _spoken_s(words: Sequence[Word]) -> float:
    return sum(word.duration_s for word in words)


def _max_tokens(frame_count: int, language_code: str) -> int:
    tokens_per_s = 7 if language_code == "en" else 14
    return min(MAX_TOKENS, 12 + int(frame_count * FRAME_S * tokens_per_s))


class Whisper:
    def __init__(self, folder: Path) -> None:
        settings = SpeechSettings()
        self.decoder = Decoder(folder, settings)
        self.encoder = Encoder(folder, self.decoder.band_count, settings)
        self._silence = np.load(folder / "silence.npy")
        self._min_frames = 0
        self.device = settings.device

    def with_min_frames(self, frame_count: int) -> "Whisper":
        """The same model, encoding a shorter window with enough silence after it to make so many frames."""
        longer = copy(self)
        longer._min_frames = frame_count
        return longer

    def padded(self, last: np.ndarray, speech_frames: int = 0) -> np.ndarray:
        """Append stored states of silence, since the decoder loops unless silence follows the speech."""
        end = max(max(len(last), speech_frames) + _MIN_SILENCE_FRAMES, _MIN_DECODER_FRAMES)
        return np.concatenate([last, self._silence[len(last) : end]], dtype=np.float32)

    def encode(self, speech: Speech, window: np.ndarray) -> EncodedWindow:
        """Encode a window without decoding it."""
        tail_frames = max(TAIL_FRAMES, self._min_frames - len(window))
        *inner, last = self.encoder(speech.window_samples(window), tail_frames)
        standardised = np.stack([_standardised(layer[: len(window)]) for layer in inner])
        return EncodedWindow(window, standardised, last.astype(np.float16), (), {})

    def _encode_and_decode_batch(
        self, speech: Speech, windows: Sequence[np.ndarray], language: Language
    ) -> list[EncodedWindow]:
        encoded = [self.encode(speech, window) for window in windows]
        lasts = [window.last for window in encoded]
        longest = max(map(len, lasts))
        max_tokens = _max_tokens(longest, language.code)
        results = search(
            self.decoder, [self.padded(last, longest) for last in lasts], language.code, max_tokens
        )
        hypotheses = [
            self._decode_at_full_length(speech, window, language, max_tokens)
            if result.looped
            else result.hypotheses
            for window, result in zip(windows, results, strict=True)
        ]
        return [
            replace(window, hypotheses=n_best, languages=result.languages)
            for window, n_best, result in zip(encoded, hypotheses, results, strict=True)
        ]

    def _decode_at_full_length(
        self, speech: Speech, window: np.ndarray, language: Language, max_tokens: int
    ) -> tuple[Hypothesis, ...]:
        """Decode a window that looped again, padded to the 30 s that Whisper was trained on."""
        whole = self.encoder(speech.window_samples(window), ALL_FRAMES - len(window))[-1]
        return _without_loops(search(self.decoder, [whole], language.code, max_tokens)[0])

    def encode_and_decode(self, speech: Speech, language: Language) -> list[EncodedWindow]:
        """Encode each window and decode its n-best list.

        A batch holds windows of one answer only, so no result depends on another answer.
        """
        if language.code != "en" and not self.decoder.languages:
            raise RecogniserError(f"This Whisper checkpoint knows only English, not {language.code!r}.")
        batches = (
            speech.windows[i : i + _BATCH_WINDOWS] for i in range(0, len(speech.windows), _BATCH_WINDOWS)
        )
        return [
            window for batch in batches for window in self._encode_and_decode_batch(speech, batch, language)
        ]

    def decode_part(self, window: EncodedWindow, frames: slice) -> Hypothesis:
        """Decode some of a window's frames as English, and return the best hypothesis."""
        states = window.last[frames]
        max_tokens = _max_tokens(len(states), "en")
        return _without_loops(search(self.decoder, [self.padded(states)], "en", max_tokens)[0])[0]

    def teacher_force(self, window: EncodedWindow, ids: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The log probability and the decoder's states of each given English token, under teacher forcing."""
        return forcing.teacher_force(self.decoder, self.padded(window.last), "en", ids)

    def written_words(self, ids: Sequence[int], language: Language) -> list[tuple[str, slice]]:
        """Split a token sequence into words, each with the slice of tokens that spells it."""
        text = self.decoder.text(ids)
        # A token can end inside a character, which decodes as a replacement mark until the next one.
        ends = [len(self.decoder.text(ids[: n + 1]).rstrip("\ufffd")) for n in range(len(ids))]
        words, position = [], 0
        for word in language.split(text):
            start = max(text.find(word[0], position), position)
            position = start + len(word.rstrip(".,!?。、"))
            first = min(int(np.searchsorted(ends, start, "right")), len(ends) - 1)
            last = min(int(np.searchsorted(ends, position)), len(ends) - 1)
            words.append((word, slice(first, max(first, last) + 1)))
        return words

    def _timed_words(self, window: EncodedWindow, speech_mask: np.ndarray, language: Language) -> list[Word]:
        hypothesis = window.hypotheses[0]
        words = self.written_words(hypothesis.ids, language)
        if not words:
            return []
        count = len(window.frames)
        starts = forcing.start_frames(
            self.decoder, self.padded(window.last), language.code, hypothesis.ids, count
        )
        # Words that share a token, as Japanese ones can, share its time by their lengths.
        positions: list[float] = []
        for index, (_, tokens) in enumerate(words):
            sharing = [i for i, (_, other) in enumerate(words) if other.start == tokens.start]
            positions.append(tokens.start + sharing.index(index) / len(sharing))
        edges = np.interp([*positions, words[-1][1].stop], np.arange(len(starts)), starts).astype(int)
        timed = []
        for (text, tokens), start, end in zip(words, np.minimum(edges, count - 1), edges[1:], strict=False):
            frames = window.frames[start : max(end, start + 1)]
            # Whisper stretches a word over the pause beside it, so keep its longest run of speech.
            frames = frames[speech_mask[frames]] if speech_mask[frames].any() else frames[-1:]
            frames = max(np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1), key=len)
            start_s, end_s = int(frames[0]) * FRAME_S, int(frames[-1] + 1) * FRAME_S
            timed.append(Word(text, start_s, end_s, confidence(hypothesis.log_probabilities[tokens])))
        return timed

    def _all_words(self, window: EncodedWindow, speech: Speech, language: Language) -> list[Word]:
        """A window's timed words. If they cover too little of its speech, it is decoded again in halves.

        Whisper may skip a sentence, which would count as a pause. It skips less of a shorter window.
        """
        words = self._timed_words(window, speech.mask, language)
        speech_s = speech.mask[window.frames].sum() * FRAME_S
        if len(window.frames) < _MIN_DECODER_FRAMES or _spoken_s(words) >= _MIN_COVERAGE * speech_s:
            return words
        halves = self._encode_and_decode_batch(speech, speech.halves(window.frames), language)
        return max(
            words, [w for half in halves for w in self._all_words(half, speech, language)], key=_spoken_s
        )

    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        windows = self.encode_and_decode(speech, language)
        words = [word for window in windows for word in self._all_words(window, speech, language)]
        return Transcription(tuple(words), spoken_language(windows), tuple(windows))
