"""Whisper on speech alone, in short windows that are decoded together."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from speakscore.asr.encoded_window import EncodedWindow, Hypothesis
from speakscore.asr.recognisers.base import RecogniserError, Transcription
from speakscore.asr.recognisers.whisper import forcing
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS, Decoder
from speakscore.asr.recognisers.whisper.encoder import ALL_FRAMES, Encoder
from speakscore.asr.recognisers.whisper.search import SearchResult, confidence, search
from speakscore.asr.vad import Speech
from speakscore.languages import Language
from speakscore.records import FRAME_S, Word
from speakscore.settings.speech import SpeechSettings

_BATCH_WINDOWS = 3
_MIN_DECODER_FRAMES, _MIN_SILENCE_FRAMES = 400, 75
_LEAST_COVER = 0.65  # of a window's speech, by its words


def _standardised(states: np.ndarray) -> np.ndarray:
    return (states / np.sqrt(np.einsum("ij,ij->i", states, states) / states.shape[1])[:, None]).astype(
        np.float16
    )


def _without_loop(guess: Hypothesis) -> Hypothesis:
    """Cut a run of three or more repeats at the end down to one."""
    ids = guess.ids
    for period in range(1, len(ids) // 3 + 1):
        start = len(ids) - period
        while start > 0 and ids[start - 1] == ids[start - 1 + period]:
            start -= 1
        if len(ids) - start >= max(3 * period, 8):
            return replace(
                guess, ids=ids[: start + period], log_probabilities=guess.log_probabilities[: start + period]
            )
    return guess


def _without_loops(found: SearchResult) -> tuple[Hypothesis, ...]:
    return tuple(map(_without_loop, found.guesses)) if found.looped else found.guesses


def spoken_language(heard: Sequence[EncodedWindow]) -> dict[str, float]:
    """Each language's probability, where the checkpoint knows several."""
    lengths = [len(window.frames) for window in heard]
    means = np.average([list(window.languages.values()) for window in heard], axis=0, weights=lengths)
    return dict(zip(heard[0].languages, means.tolist(), strict=True))


def _spoken_s(words: Sequence[Word]) -> float:
    return sum(word.duration_s for word in words)


def _token_bound(frame_count: int, language_code: str) -> int:
    tokens_per_s = 7 if language_code == "en" else 14
    return min(MAX_TOKENS, 12 + int(frame_count * FRAME_S * tokens_per_s))


class Whisper:
    def __init__(self, folder: Path) -> None:
        settings = SpeechSettings()
        self.decoder = Decoder(folder, settings)
        self.encoder = Encoder(folder, self.decoder.band_count, settings)
        self._silence = np.load(folder / "silence.npy")

    def padded(self, last: np.ndarray, speech_frames: int = 0) -> np.ndarray:
        """The decoder loops unless silence follows the speech. Stored states of silence spare the encoder."""
        end = max(max(len(last), speech_frames) + _MIN_SILENCE_FRAMES, _MIN_DECODER_FRAMES)
        return np.concatenate([last, self._silence[len(last) : end]], dtype=np.float32)

    def _hear_batch(
        self, speech: Speech, windows: Sequence[np.ndarray], language: Language
    ) -> list[EncodedWindow]:
        inners, lasts = [], []
        for window in windows:
            *inner, last = self.encoder(speech.window_samples(window))
            inners.append(np.stack([_standardised(layer[: len(window)]) for layer in inner]))
            lasts.append(last.astype(np.float16))
        longest = max(map(len, lasts))
        bound = _token_bound(longest, language.code)
        found = search(self.decoder, [self.padded(last, longest) for last in lasts], language.code, bound)
        guesses = [
            self._guess_again(speech, window, language, bound) if own.looped else own.guesses
            for window, own in zip(windows, found, strict=True)
        ]
        return list(map(EncodedWindow, windows, inners, lasts, guesses, (own.languages for own in found)))

    def _guess_again(
        self, speech: Speech, window: np.ndarray, language: Language, bound: int
    ) -> tuple[Hypothesis, ...]:
        """Nobody speaks so fast as to reach the bound: try the length that Whisper knows."""
        whole = self.encoder(speech.window_samples(window), ALL_FRAMES - len(window))[-1]
        return _without_loops(search(self.decoder, [whole], language.code, bound)[0])

    def hear(self, speech: Speech, language: Language) -> list[EncodedWindow]:
        """A batch holds windows of one answer only, so no result depends on another answer."""
        if language.code != "en" and not self.decoder.languages:
            raise RecogniserError(f"This Whisper checkpoint knows only English, not {language.code!r}.")
        batches = (
            speech.windows[i : i + _BATCH_WINDOWS] for i in range(0, len(speech.windows), _BATCH_WINDOWS)
        )
        return [heard for batch in batches for heard in self._hear_batch(speech, batch, language)]

    def decode_part(self, heard: EncodedWindow, frames: slice) -> Hypothesis:
        """English, from some of a window's states."""
        states = heard.last[frames]
        bound = _token_bound(len(states), "en")
        return _without_loops(search(self.decoder, [self.padded(states)], "en", bound)[0])[0]

    def weigh(self, heard: EncodedWindow, ids: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Of English tokens."""
        return forcing.weigh(self.decoder, self.padded(heard.last), "en", ids)

    def written_words(self, ids: Sequence[int], language: Language) -> list[tuple[str, slice]]:
        """Each word, with the tokens that hold it."""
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

    def _timed_words(self, heard: EncodedWindow, voiced: np.ndarray, language: Language) -> list[Word]:
        guess = heard.guesses[0]
        words = self.written_words(guess.ids, language)
        if not words:
            return []
        count = len(heard.frames)
        starts = forcing.start_frames(self.decoder, self.padded(heard.last), language.code, guess.ids, count)
        # Words that share a token, as Japanese ones can, share its time by their lengths.
        positions: list[float] = []
        for index, (_, tokens) in enumerate(words):
            sharing = [i for i, (_, other) in enumerate(words) if other.start == tokens.start]
            positions.append(tokens.start + sharing.index(index) / len(sharing))
        edges = np.interp([*positions, words[-1][1].stop], np.arange(len(starts)), starts).astype(int)
        timed = []
        for (text, tokens), start, end in zip(words, np.minimum(edges, count - 1), edges[1:], strict=False):
            frames = heard.frames[start : max(end, start + 1)]
            # Whisper stretches a word over the pause beside it, so keep its longest voiced part.
            frames = frames[voiced[frames]] if voiced[frames].any() else frames[-1:]
            frames = max(np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1), key=len)
            start_s, end_s = int(frames[0]) * FRAME_S, int(frames[-1] + 1) * FRAME_S
            timed.append(Word(text, start_s, end_s, confidence(guess.log_probabilities[tokens])))
        return timed

    def _all_words(self, heard: EncodedWindow, speech: Speech, language: Language) -> list[Word]:
        """Whisper may skip a sentence, which would count as a pause. It skips less of a half."""
        words = self._timed_words(heard, speech.voiced, language)
        voiced_s = speech.voiced[heard.frames].sum() * FRAME_S
        if len(heard.frames) < _MIN_DECODER_FRAMES or _spoken_s(words) >= _LEAST_COVER * voiced_s:
            return words
        halves = self._hear_batch(speech, speech.halves(heard.frames), language)
        return max(
            words, [w for half in halves for w in self._all_words(half, speech, language)], key=_spoken_s
        )

    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        heard = self.hear(speech, language)
        words = [word for window in heard for word in self._all_words(window, speech, language)]
        return Transcription(tuple(words), spoken_language(heard), tuple(heard))
