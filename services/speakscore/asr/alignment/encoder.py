"""Forced alignment of the transcript and of the given text, on phone posteriors from Whisper's encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.asr.acoustic.phone_model import LAYERS, PhoneModel
from speakscore.asr.alignment.rescoring import AlignedHypothesis, best_transcript
from speakscore.asr.alignment.window import Posteriorgram, phone_variants
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import spans_of, word_embeddings
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS
from speakscore.asr.recognisers.whisper.forcing import VALUE_LAYERS
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import confidence
from speakscore.languages.en import LANGUAGE
from speakscore.records import Recognition, TextAlignment, Word

_SLACK_WORDS = 20  # how far past the transcript's estimate a window's part of the text may end
_MAX_WINDOW_WORDS = 600


def _expected_ends(texts: Sequence[str], transcripts: Sequence[Sequence[Word]]) -> list[int]:
    """How many words of the text have been said by the end of each window, going by the transcript."""
    transcript_phones = [
        [phone for word in words for phone in phone_variants(word.text)[0]] for words in transcripts
    ]
    text_phones = [phone_variants(text)[0] for text in texts]
    blocks = Levenshtein.opcodes(
        [p for phones in transcript_phones for p in phones], [p for phones in text_phones for p in phones]
    )
    matches = [(0, 0)] + [
        (b.src_end, b.dest_end) for b in blocks if b.tag == "equal" and b.src_end - b.src_start > 2
    ]
    positions = np.interp(np.cumsum([len(phones) for phones in transcript_phones]), *np.transpose(matches))
    return np.searchsorted(np.cumsum([len(phones) for phones in text_phones]), positions, "right").tolist()


def _align_text(
    texts: Sequence[str], posteriorgrams: Sequence[Posteriorgram], transcripts: Sequence[Sequence[Word]]
) -> tuple[list[list[Word]], float]:
    """Align a text window by window, in time linear in its length.

    Returns each window's words and the total score.
    """
    words_by_window, total, done = [], 0.0, 0
    for posteriorgram, expected in zip(posteriorgrams, _expected_ends(texts, transcripts), strict=True):
        required_end = len(texts) if posteriorgram is posteriorgrams[-1] else max(done, expected)
        end = min(required_end + _SLACK_WORDS, done + _MAX_WINDOW_WORDS)
        words, score = posteriorgram.align(texts[done:end], required_end - done)
        aligned_count = max((index + 1 for index, word in enumerate(words) if word.phones), default=0)
        if posteriorgram is posteriorgrams[-1]:
            time_s = words[-1].end_s if words else 0.0
            words += [Word(text, time_s, time_s, 0.0) for text in texts[end:]]
        else:
            words = words[:aligned_count]
        words_by_window.append(words)
        total, done = total + score, done + len(words)
    return words_by_window, total


def _as_whisper_writes(texts: Sequence[str]) -> list[str]:
    """Spell the words as Whisper would, whatever case and punctuation the text came with."""
    spelt = [" ".join(LANGUAGE.spoken(text)) for text in texts]
    return [" " + (w.capitalize() if i == 0 or w.split("'")[0] == "i" else w) for i, w in enumerate(spelt)]


def _teacher_forced(
    whisper: Whisper, window: EncodedWindow, words: Sequence[Word]
) -> tuple[list[Word], np.ndarray]:
    """The aligned words with their confidences under teacher forcing, and their decoder states."""
    scored, states = list(words), np.zeros((len(words), VALUE_LAYERS * window.last.shape[1]), np.float16)
    aligned_indices = [index for index, word in enumerate(words) if word.phones]
    word_tokens = [
        whisper.decoder.ids(spelling)
        for spelling in _as_whisper_writes([words[i].text for i in aligned_indices])
    ]
    if ids := [token for piece in word_tokens for token in piece][:MAX_TOKENS]:
        log_probabilities, values = whisper.teacher_force(window, ids)
        for index, (start, end) in zip(
            aligned_indices, pairwise([0, *accumulate(map(len, word_tokens))]), strict=True
        ):
            if start < len(ids):
                scored[index] = replace(words[index], confidence=confidence(log_probabilities[start:end]))
                states[index] = values[start:end].mean(axis=0)
    return scored, states


@dataclass(frozen=True)
class Alignment:
    """An answer's posteriorgrams, one for each window, and the aligned transcript of each."""

    whisper: Whisper
    posteriorgrams: Sequence[Posteriorgram]
    transcripts: Sequence[AlignedHypothesis]

    @classmethod
    def of(cls, whisper: Whisper, model: PhoneModel, windows: Sequence[EncodedWindow]) -> "Alignment":
        posteriorgrams = [Posteriorgram(window, model.log_probabilities(window)) for window in windows]
        return cls(whisper, posteriorgrams, [best_transcript(whisper, p) for p in posteriorgrams])

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for transcript in self.transcripts for word in transcript.words)

    @property
    def _encoded_windows(self) -> list[EncodedWindow]:
        return [posteriorgram.encoded for posteriorgram in self.posteriorgrams]

    def _cost_per_frame(self, score: float) -> float:
        return -score / max(1, sum(int(p.is_speech.sum()) for p in self.posteriorgrams))

    def recognition(self) -> Recognition:
        return Recognition(
            words=self.words,
            spans=spans_of(self.words, self._encoded_windows),
            embeddings=word_embeddings(self.words, self._encoded_windows, LAYERS),
            alignment_cost=self._cost_per_frame(sum(transcript.score for transcript in self.transcripts)),
        )

    def align_best_text(self, texts: Sequence[str]) -> tuple[int, TextAlignment]:
        """Align each text, and return the index and the alignment of the one that scores highest."""
        transcripts = [transcript.words for transcript in self.transcripts]
        alignments = [_align_text(LANGUAGE.split(text), self.posteriorgrams, transcripts) for text in texts]
        best = max(range(len(alignments)), key=lambda index: alignments[index][1])
        words_by_window, score = alignments[best]
        scored, states = zip(
            *map(partial(_teacher_forced, self.whisper), self._encoded_windows, words_by_window), strict=True
        )
        words = tuple(word for window_words in scored for word in window_words)
        embeddings = np.hstack([word_embeddings(words, self._encoded_windows, LAYERS), np.vstack(states)])
        return best, TextAlignment(words, embeddings, self._cost_per_frame(score))
