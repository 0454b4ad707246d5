"""Lays the transcript, and the given text, against the phones that the encoder heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.asr.acoustic.phone_model import LAYERS, PhoneModel
from speakscore.asr.alignment.rescoring import AlignedHypothesis, best_transcript
from speakscore.asr.alignment.window import Window, phone_variants
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import spans_of, word_embeddings
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS
from speakscore.asr.recognisers.whisper.forcing import VALUE_LAYERS
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import confidence
from speakscore.languages.en import LANGUAGE
from speakscore.records import Recognition, TextAlignment, Word

_SLACK_WORDS = 20  # how far a window's share of the text can lie from where the transcript puts it
_MAX_WINDOW_WORDS = 600


def _expected_ends(texts: Sequence[str], transcripts: Sequence[Sequence[Word]]) -> list[int]:
    """How many words of the text have gone by at the end of each window, going by the transcript."""
    said = [[phone for word in words for phone in phone_variants(word.text)[0]] for words in transcripts]
    written = [phone_variants(text)[0] for text in texts]
    blocks = Levenshtein.opcodes(
        [p for phones in said for p in phones], [p for phones in written for p in phones]
    )
    matches = [(0, 0)] + [
        (b.src_end, b.dest_end) for b in blocks if b.tag == "equal" and b.src_end - b.src_start > 2
    ]
    positions = np.interp(np.cumsum([len(phones) for phones in said]), *np.transpose(matches))
    return np.searchsorted(np.cumsum([len(phones) for phones in written]), positions, "right").tolist()


def _fit(
    texts: Sequence[str], windows: Sequence[Window], transcripts: Sequence[Sequence[Word]]
) -> tuple[list[list[Word]], float]:
    """The text's words, shared out among the windows in turn, so that the cost grows with the length only."""
    shares, total, done = [], 0.0, 0
    for window, expected in zip(windows, _expected_ends(texts, transcripts), strict=True):
        due = len(texts) if window is windows[-1] else max(done, expected)
        end = min(due + _SLACK_WORDS, done + _MAX_WINDOW_WORDS)
        words, score = window.align(texts[done:end], due - done)
        said = max((index + 1 for index, word in enumerate(words) if word.phones), default=0)
        if window is windows[-1]:
            time_s = words[-1].end_s if words else 0.0
            words += [Word(text, time_s, time_s, 0.0) for text in texts[end:]]
        else:
            words = words[:said]
        shares.append(words)
        total, done = total + score, done + len(words)
    return shares, total


def _as_whisper_writes(texts: Sequence[str]) -> list[str]:
    """One spelling, whatever case and punctuation the text came with."""
    spelt = [" ".join(LANGUAGE.spoken(text)) for text in texts]
    return [" " + (w.capitalize() if i == 0 or w.split("'")[0] == "i" else w) for i, w in enumerate(spelt)]


def _weighed(whisper: Whisper, heard: EncodedWindow, words: Sequence[Word]) -> tuple[list[Word], np.ndarray]:
    """Each word that was said gets the decoder's probability after the words before it, and its states."""
    weighed, states = list(words), np.zeros((len(words), VALUE_LAYERS * heard.last.shape[1]), np.float16)
    said = [index for index, word in enumerate(words) if word.phones]
    pieces = [whisper.decoder.ids(spelling) for spelling in _as_whisper_writes([words[i].text for i in said])]
    if ids := [token for piece in pieces for token in piece][:MAX_TOKENS]:
        log_probabilities, values = whisper.weigh(heard, ids)
        for index, (start, end) in zip(said, pairwise([0, *accumulate(map(len, pieces))]), strict=True):
            if start < len(ids):
                weighed[index] = replace(words[index], confidence=confidence(log_probabilities[start:end]))
                states[index] = values[start:end].mean(axis=0)
    return weighed, states


@dataclass(frozen=True)
class Alignment:
    """An answer's windows, each with its settled transcript."""

    whisper: Whisper
    windows: Sequence[Window]
    transcripts: Sequence[AlignedHypothesis]

    @classmethod
    def of(cls, whisper: Whisper, model: PhoneModel, heard: Sequence[EncodedWindow]) -> "Alignment":
        windows = [Window(window, model.log_probabilities(window)) for window in heard]
        return cls(whisper, windows, [best_transcript(whisper, window) for window in windows])

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for transcript in self.transcripts for word in transcript.words)

    @property
    def _heard(self) -> list[EncodedWindow]:
        return [window.heard for window in self.windows]

    def _misfit(self, score: float) -> float:
        return -score / max(1, sum(int(window.is_speech.sum()) for window in self.windows))

    def recognition(self) -> Recognition:
        return Recognition(
            words=self.words,
            spans=spans_of(self.words, self._heard),
            embeddings=word_embeddings(self.words, self._heard, LAYERS),
            alignment_cost=self._misfit(sum(transcript.score for transcript in self.transcripts)),
        )

    def best_fit(self, texts: Sequence[str]) -> tuple[int, TextAlignment]:
        """Which of the texts suits the sounds best, and how."""
        said = [transcript.words for transcript in self.transcripts]
        fits = [_fit(LANGUAGE.split(text), self.windows, said) for text in texts]
        best = max(range(len(fits)), key=lambda index: fits[index][1])
        shares, score = fits[best]
        weighed, states = zip(*map(partial(_weighed, self.whisper), self._heard, shares), strict=True)
        read = tuple(word for share in weighed for word in share)
        embeddings = np.hstack([word_embeddings(read, self._heard, LAYERS), np.vstack(states)])
        return best, TextAlignment(read, embeddings, self._misfit(score))
