"""Whisper on speech alone, in short windows that are decoded together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from speakscore.asr.recogniser import RecogniserError, Transcription
from speakscore.asr.speech import FRAME_S, Speech
from speakscore.asr.whisper.decoder import MAX_TOKENS, Decoder, Guess
from speakscore.asr.whisper.encoder import ALL_FRAMES, Encoder
from speakscore.languages import Language
from speakscore.records import Word
from speakscore.speech_settings import SpeechSettings

_BATCH_WINDOWS = 3
_MIN_DECODER_FRAMES, _MIN_SILENCE_FRAMES = 400, 75


@dataclass(frozen=True)
class Heard:
    """One window, encoded and decoded."""

    frames: np.ndarray  # their numbers in the recording
    inner: np.ndarray  # layer by frame by width: all but the last layer, each frame standardised
    last: np.ndarray  # frame by width, with a short silent tail after the frames
    guesses: tuple[Guess, ...]  # the likeliest first

    def layers(self, numbers: Sequence[int], frames: slice = slice(None)) -> np.ndarray:
        """Frames by the widths of these layers side by side. The first layer is 0."""
        every = [*self.inner, self.last[: len(self.frames)]]
        return np.concatenate([every[number][frames] for number in numbers], axis=1, dtype=np.float32)


def _standardised(states: np.ndarray) -> np.ndarray:
    return (states / np.sqrt(np.einsum("ij,ij->i", states, states) / states.shape[1])[:, None]).astype(
        np.float16
    )


def _without_loop(guess: Guess) -> Guess:
    """Cut a run of three or more repeats at the end down to one."""
    ids = guess.ids
    for period in range(1, len(ids) // 3 + 1):
        start = len(ids) - period
        while start > 0 and ids[start - 1] == ids[start - 1 + period]:
            start -= 1
        if len(ids) - start >= max(3 * period, 8):
            return replace(guess, ids=ids[: start + period])
    return guess


def _ended(guesses: Sequence[Guess], bound: int) -> tuple[Guess, ...]:
    """Nobody speaks so fast as to reach the bound, so a guess that does has looped."""
    return tuple(guess for guess in guesses if len(guess.ids) < bound)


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

    def _hear_batch(self, speech: Speech, windows: Sequence[np.ndarray], language: Language) -> list[Heard]:
        inners, lasts = [], []
        for window in windows:
            *inner, last = self.encoder(speech.window_samples(window))
            inners.append(np.stack([_standardised(layer[: len(window)]) for layer in inner]))
            lasts.append(last.astype(np.float16))
        longest = max(map(len, lasts))
        bound = _token_bound(longest, language.code)
        decoded = self.decoder.generate(
            np.stack([self.padded(x, longest) for x in lasts]), language.code, bound
        )
        guesses = [
            _ended(own, bound) or self._guess_again(speech, window, language, bound)
            for window, own in zip(windows, decoded, strict=True)
        ]
        return list(map(Heard, windows, inners, lasts, guesses))

    def _guess_again(
        self, speech: Speech, window: np.ndarray, language: Language, bound: int
    ) -> tuple[Guess, ...]:
        """At the length that Whisper knows."""
        whole = self.encoder(speech.window_samples(window), ALL_FRAMES - len(window))[-1]
        guesses = self.decoder.generate(whole[None], language.code, bound)[0]
        return _ended(guesses, bound) or (_without_loop(guesses[0]),)

    def hear(self, speech: Speech, language: Language) -> list[Heard]:
        """A batch holds windows of one answer only, so no result depends on another answer."""
        if language.code != "en" and not self.decoder.is_multilingual:
            raise RecogniserError(f"This Whisper checkpoint knows only English, not {language.code!r}.")
        batches = (
            speech.windows[i : i + _BATCH_WINDOWS] for i in range(0, len(speech.windows), _BATCH_WINDOWS)
        )
        return [heard for batch in batches for heard in self._hear_batch(speech, batch, language)]

    def decode_part(self, heard: Heard, frames: slice) -> Guess:
        """English, from some of a window's states."""
        states = heard.last[frames]
        return _without_loop(
            self.decoder.generate(self.padded(states)[None], "en", _token_bound(len(states), "en"))[0][0]
        )

    def force(self, heard: Heard, language: Language, ids: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        return self.decoder.force(self.padded(heard.last), language.code, ids, len(heard.frames))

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

    def spoken_language(self, heard: Sequence[Heard], code: str) -> dict[str, float]:
        """Each language's probability. If the least certain window is in the right one, that is enough."""
        if not self.decoder.is_multilingual or not heard:
            return {}
        found = []
        for window in sorted(heard, key=lambda window: window.guesses[0].log_probability):
            found.append(self.decoder.language_probabilities(self.padded(window.last)))
            if found[0][code] > 0.5:
                break
        return {name: float(np.mean([each[name] for each in found])) for name in found[0]}

    def _timed_words(self, heard: Heard, voiced: np.ndarray, language: Language) -> list[Word]:
        ids = heard.guesses[0].ids
        words = self.written_words(ids, language)
        if not words:
            return []
        count = len(heard.frames)
        log_probabilities, starts = self.force(heard, language, ids)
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
            confidence = float(np.exp(np.mean(log_probabilities[tokens])))
            timed.append(Word(text, int(frames[0]) * FRAME_S, int(frames[-1] + 1) * FRAME_S, confidence))
        return timed

    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        heard = self.hear(speech, language)
        words = [word for window in heard for word in self._timed_words(window, speech.voiced, language)]
        return Transcription(tuple(words), self.spoken_language(heard, language.code), tuple(heard))
