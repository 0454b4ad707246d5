"""One window's phone probabilities, and a row of words laid against them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.alignment.viterbi import AlignedPhone, best_path
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.en import written_pronunciations
from speakscore.records import FRAME_S, Phone, Word

_NUMBERS = {symbol: number for number, symbol in enumerate(CLASSES)}


def phone_variants(word: str) -> list[list[int]]:
    return [[_NUMBERS[symbol] for symbol in phones] for phones in written_pronunciations(word)]


@dataclass(frozen=True)
class Window:
    heard: EncodedWindow
    log_probabilities: np.ndarray
    _paths: dict[object, tuple[list[list[AlignedPhone]], float]] = field(default_factory=dict)

    def _path(self, texts: Sequence[str], due: int | None) -> tuple[list[list[AlignedPhone]], float]:
        """Kept, since the guesses, the transcript and the text are often the same sounds."""
        sounds = tuple(tuple(written_pronunciations(text)) for text in texts)
        key = sounds, len(texts) if due is None else min(due, len(texts))
        if key not in self._paths:
            self._paths[key] = best_path(self.log_probabilities, list(map(phone_variants, texts)), due)
        return self._paths[key]

    def phone(self, placed: AlignedPhone) -> Phone:
        frames = self.log_probabilities[placed.start : placed.end]
        own = frames[:, placed.phone].tolist()
        probabilities = np.exp(own)
        return Phone(
            CLASSES[placed.phone],
            round(int(self.heard.frames[placed.start]) * FRAME_S, 2),
            round(int(self.heard.frames[placed.end - 1] + 1) * FRAME_S, 2),
            sum(own),
            float(probabilities.sum()) / len(own),
            float(probabilities.max()),
            float(np.exp(frames.max(axis=1)).sum()) / len(own),
        )

    def align(self, texts: Sequence[str], due: int | None = None) -> tuple[list[Word], float]:
        """A skipped word has no length, and stands where the word before it ends."""
        path, score = self._path(texts, due)
        every = [tuple(map(self.phone, placed)) for placed in path]
        time_s = next((phones[0].start_s for phones in every if phones), int(self.heard.frames[0]) * FRAME_S)
        words = []
        for text, phones in zip(texts, every, strict=True):
            start_s, time_s = (phones[0].start_s, phones[-1].end_s) if phones else (time_s, time_s)
            words.append(Word(text, start_s, time_s, 0.0, phones))
        return words, score

    def fit(self, texts: Sequence[str]) -> float:
        """The score that `align` would give."""
        return self._path(texts, None)[1]

    @property
    def is_speech(self) -> np.ndarray:
        return self.log_probabilities.argmax(axis=1) != _NUMBERS["silence"]
