"""Whisper on speech alone, in short windows that are decoded together."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from speakscore.asr.encoded_window import EncodedWindow, Hypothesis
from speakscore.asr.recognisers.base import RecogniserError, Transcription
from speakscore.asr.recognisers.whisper import forcing
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS, Decoder
from speakscore.asr.recognisers.whisper.encoder import ALL_FRAMES, TAIL_FRAMES, Encoder
from speakscore.asr.recognisers.whisper.search import SearchResult, confidence, search
from speakscore.asr.vad import Speech
from speakscore.inference.cores import map_on_idle_cores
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
        self.settings = SpeechSettings()
        self.decoder = Decoder(folder, self.settings)
        self.encoder = Encoder(folder, self.decoder.band_count, self.settings)
        self._silence = np.load(folder / "silence.npy")
        self._min_frames = 0

    def with_min_frames(self, frame_count: int) -> "Whisper":
        """The same model, encoding a shorter window with enough silence after it to make so many frames."""
        longer = copy(self)
        longer._min_frames = frame_count
        return longer

    def _batches(self, windows: Sequence[EncodedWindow]) -> list[Sequence[EncodedWindow]]:
        """A window's result depends on its batch, so the batches do not depend on the cores."""
        return [windows[start : start + _BATCH_WINDOWS] for start in range(0, len(windows), _BATCH_WINDOWS)]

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

    def _search_padded(
        self, windows: Sequence[np.ndarray], language_code: str, max_tokens: Sequence[int]
    ) -> list[SearchResult]:
        return search(self.decoder, windows, language_code, max(max_tokens))

    def _decoded_lengths(self, windows: Sequence[np.ndarray]) -> list[int]:
        """The number of frames that each window of a batch is taken to have."""
        return [max(map(len, windows))] * len(windows)

    def _search(self, windows: Sequence[np.ndarray], language_code: str) -> list[SearchResult]:
        """Decode the last states of some windows together."""
        lengths = self._decoded_lengths(windows)
        max_tokens = [_max_tokens(length, language_code) for length in lengths]
        return self._search_padded(list(map(self.padded, windows, lengths)), language_code, max_tokens)

    def _decode_batch(
        self, speech: Speech, language: Language, encoded: Sequence[EncodedWindow]
    ) -> list[EncodedWindow]:
        results, decoded = self._search([window.last for window in encoded], language.code), []
        for window, result in zip(encoded, results, strict=True):
            hypotheses = result.hypotheses
            if result.looped:  # decode it again, padded to the 30 s that Whisper was trained on
                whole = self.encoder(speech.window_samples(window.frames), ALL_FRAMES - len(window.frames))[
                    -1
                ]
                hypotheses = _without_loops(
                    self._search_padded([whole], language.code, [result.max_tokens])[0]
                )
            decoded.append(replace(window, hypotheses=hypotheses, languages=result.languages))
        return decoded

    def encode_and_decode(self, speech: Speech, language: Language) -> list[EncodedWindow]:
        """Encode each window and decode its n-best list.

        A batch holds windows of one answer only, so no result depends on another answer.
        """
        if language.code != "en" and not self.decoder.languages:
            raise RecogniserError(f"This Whisper checkpoint knows only English, not {language.code!r}.")
        batches = self._batches(map_on_idle_cores(partial(self.encode, speech), speech.windows))
        return list(chain(*map_on_idle_cores(partial(self._decode_batch, speech, language), batches)))

    def decode_part(self, window: EncodedWindow, frames: slice) -> Hypothesis:
        """Decode some of a window's frames as English, and return the best hypothesis."""
        return _without_loops(self._search([window.last[frames]], "en")[0])[0]

    def comparable_scores(self, hypotheses: Sequence[Hypothesis]) -> list[float]:
        """The decoder's part in the choice among an n-best list, in nats."""
        # One length for all, or the shortest hypothesis would be the likeliest.
        token_count = 1 + float(np.mean([len(hypothesis.ids) for hypothesis in hypotheses]))
        return [token_count * hypothesis.mean for hypothesis in hypotheses]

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
        halves = self.encode_and_decode(
            replace(speech, windows=tuple(speech.halves(window.frames))), language
        )
        return max(
            words, [w for half in halves for w in self._all_words(half, speech, language)], key=_spoken_s
        )

    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        windows = tuple(self.encode_and_decode(speech, language))
        words = map_on_idle_cores(lambda window: self._all_words(window, speech, language), windows)
        return Transcription(tuple(chain(*words)), spoken_language(windows), windows)
