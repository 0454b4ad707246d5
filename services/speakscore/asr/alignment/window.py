"""One window's phone posteriors, and the forced alignment of words to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.alignment.viterbi import AlignedPhone, best_path
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.en import written_pronunciations
from speakscore.languages.lexicon import Lexicon
from speakscore.records import FRAME_S, Phone, Word

_CLASS_INDEX = {symbol: index for index, symbol in enumerate(CLASSES)}


@dataclass(frozen=True)
class Posteriorgram:
    """The log posterior of each phone in each frame of an encoded window."""

    encoded: EncodedWindow
    log_probabilities: np.ndarray
    lexicon: Lexicon = written_pronunciations
    _paths: dict[object, tuple[list[list[AlignedPhone]], float]] = field(default_factory=dict)

    def _path(
        self, texts: Sequence[str], required_count: int | None
    ) -> tuple[list[list[AlignedPhone]], float]:
        """The Viterbi path, cached because the hypotheses and the text often have the same pronunciations."""
        pronunciations = tuple(tuple(self.lexicon(text)) for text in texts)
        key = pronunciations, len(texts) if required_count is None else min(required_count, len(texts))
        if key not in self._paths:
            words = [[[_CLASS_INDEX[phone] for phone in way] for way in ways] for ways in pronunciations]
            self._paths[key] = best_path(self.log_probabilities, words, required_count)
        return self._paths[key]

    def phone(self, aligned: AlignedPhone) -> Phone:
        frames = self.log_probabilities[aligned.start : aligned.end]
        log_posteriors = frames[:, aligned.phone].tolist()
        probabilities = np.exp(log_posteriors)
        return Phone(
            CLASSES[aligned.phone],
            round(int(self.encoded.frames[aligned.start]) * FRAME_S, 2),
            round(int(self.encoded.frames[aligned.end - 1] + 1) * FRAME_S, 2),
            sum(log_posteriors),
            float(probabilities.sum()) / len(log_posteriors),
            float(probabilities.max()),
            float(np.exp(frames.max(axis=1)).sum()) / len(log_posteriors),
        )

    def align(self, texts: Sequence[str], required_count: int | None = None) -> tuple[list[Word], float]:
        """Align the words, and return them with the path's score.

        A skipped word has no length, and stands where the word before it ends.
        """
        path, score = self._path(texts, required_count)
        word_phones = [tuple(map(self.phone, aligned)) for aligned in path]
        time_s = next(
            (phones[0].start_s for phones in word_phones if phones), int(self.encoded.frames[0]) * FRAME_S
        )
        words = []
        for text, phones in zip(texts, word_phones, strict=True):
            start_s, time_s = (phones[0].start_s, phones[-1].end_s) if phones else (time_s, time_s)
            words.append(Word(text, start_s, time_s, 0.0, phones))
        return words, score

    def alignment_score(self, texts: Sequence[str]) -> float:
        """The score of the words' forced alignment, without the work of timing their phones."""
        return self._path(texts, None)[1]

    def count_said(self, texts: Sequence[str], following: "Posteriorgram") -> int:
        """How many of the words are said by this window's end, if the rest may be said in the next.

        Alone, a window would take the text's next words for a line that it repeats.
        """
        both = np.concatenate([self.log_probabilities, following.log_probabilities])
        path, _ = Posteriorgram(self.encoded, both, self.lexicon)._path(texts, 0)
        middles = [(phones[0].start + phones[-1].end) / 2 if phones else np.inf for phones in path]
        return max(
            (n for n, middle in enumerate(middles, 1) if middle < len(self.log_probabilities)), default=0
        )

    @property
    def is_speech(self) -> np.ndarray:
        return self.log_probabilities.argmax(axis=1) != _CLASS_INDEX["silence"]
