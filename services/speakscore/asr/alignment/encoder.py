"""Forced alignment of the transcript and of the given text, on phone posteriors from Whisper's encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from speakscore.asr.acoustic.phone_model import LAYERS, PhoneModel
from speakscore.asr.alignment.other_language import other_language
from speakscore.asr.alignment.rescoring import AlignedHypothesis, best_transcript
from speakscore.asr.alignment.text import align_text
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.pooling import spans_of, word_embeddings
from speakscore.asr.recognisers.whisper.decoder import MAX_TOKENS
from speakscore.asr.recognisers.whisper.english.model import EnglishWhisper
from speakscore.asr.recognisers.whisper.forcing import VALUE_LAYERS
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import confidence
from speakscore.inference.cores import map_on_idle_cores
from speakscore.languages.en import LANGUAGE
from speakscore.languages.lexicon import lexicon_of
from speakscore.records import Interval, Recognition, TextAlignment, Word


def as_whisper_writes(texts: Sequence[str]) -> list[str]:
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
        for spelling in as_whisper_writes([words[i].text for i in aligned_indices])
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
    feature_version: int

    @classmethod
    def of(
        cls, whisper: Whisper, model: PhoneModel, windows: Sequence[EncodedWindow], feature_version: int
    ) -> "Alignment":
        lexicon = lexicon_of(feature_version)
        posteriorgrams = map_on_idle_cores(
            lambda window: Posteriorgram(window, model.log_probabilities(window), lexicon), windows
        )
        transcripts = map_on_idle_cores(partial(best_transcript, whisper), posteriorgrams)
        return cls(whisper, posteriorgrams, transcripts, feature_version)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for transcript in self.transcripts for word in transcript.words)

    @property
    def windows(self) -> list[EncodedWindow]:
        return [posteriorgram.encoded for posteriorgram in self.posteriorgrams]

    @property
    def log_probabilities(self) -> np.ndarray:
        return np.concatenate([posteriorgram.log_probabilities for posteriorgram in self.posteriorgrams])

    def _cost_per_frame(self, score: float) -> float:
        return -score / max(1, sum(int(p.is_speech.sum()) for p in self.posteriorgrams))

    def _other_language(self) -> tuple[Interval, ...]:
        if not isinstance(self.whisper, EnglishWhisper):  # feature version 1
            return ()
        return other_language(self.whisper, self.posteriorgrams, [t.words for t in self.transcripts])

    def recognition(self) -> Recognition:
        return Recognition(
            other_language=self._other_language(),
            words=self.words,
            spans=spans_of(self.words, self.windows),
            embeddings=word_embeddings(self.words, self.windows, LAYERS),
            alignment_cost=self._cost_per_frame(sum(transcript.score for transcript in self.transcripts)),
        )

    def align_best_text(self, texts: Sequence[str], normalise: bool = False) -> tuple[int, TextAlignment]:
        """Align each text, and return the index and the alignment of the one that scores highest."""
        transcripts = [transcript.words for transcript in self.transcripts]
        alignments = [
            align_text(text, self.posteriorgrams, transcripts, self.feature_version, normalise)
            for text in texts
        ]
        best, aligned = max(enumerate(alignments), key=lambda pair: pair[1].score)
        forced = map_on_idle_cores(
            partial(_teacher_forced, self.whisper), self.windows, aligned.words_by_window
        )
        scored, states = zip(*forced, strict=True)
        words = tuple(word for window_words in scored for word in window_words)
        embeddings = np.hstack([word_embeddings(words, self.windows, LAYERS), np.vstack(states)])
        return best, TextAlignment(
            words,
            embeddings,
            self._cost_per_frame(aligned.score),
            written=aligned.written,
            feature_version=self.feature_version,
        )
