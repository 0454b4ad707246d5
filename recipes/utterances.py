"""Corpus utterances as Whisper encodes and decodes them, cached so that each is processed once."""

from dataclasses import dataclass

import numpy as np

from recipes import degrade
from recipes.cache import cached
from recipes.corpus import Joined, joined_answers, sentences
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.stage import default_whisper
from speakscore.asr.vad import find_speech
from speakscore.languages.en import LANGUAGE
from speakscore.records import SAMPLE_RATE_HZ


@dataclass(frozen=True)
class EncodedUtterance:
    samples: np.ndarray
    starts_s: np.ndarray  # of each sentence, and the end of the last
    speech_mask: np.ndarray
    windows: tuple[EncodedWindow, ...]


@dataclass(frozen=True)
class Utterance(Joined):
    """One sentence or several joined, as recorded or degraded at random."""

    degraded: bool = False

    @property
    def key(self) -> str:
        return f"{self.sentences[0].id}-{len(self.sentences)}{'-degraded' if self.degraded else ''}"

    def encoding(self) -> EncodedUtterance:
        return cached(f"encoded/{self.key}", EncodedUtterance, self._encode)

    def changed(self, samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return degrade.at_random(samples, random) if self.degraded else samples

    def _encode(self) -> EncodedUtterance:
        parts = [sentence.samples() for sentence in self.sentences]
        samples = self.changed(np.concatenate(parts), np.random.default_rng(int(self.sentences[0].id)))
        speech = find_speech(samples)
        starts_s = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE_HZ
        return EncodedUtterance(
            samples, starts_s, speech.mask, tuple(default_whisper().encode_and_decode(speech, LANGUAGE))
        )


def sentence_utterances(split: str, degraded: bool = False) -> list[Utterance]:
    return [Utterance((sentence,), degraded) for sentence in sentences(split)]


def joined_utterances(split: str, degraded: bool = False) -> list[Utterance]:
    return [Utterance(answer.sentences, degraded) for answer in joined_answers(split)]


def training_utterances() -> list[Utterance]:
    """Each sentence alone and within a joined answer, clean and degraded."""
    return [
        utterance
        for degraded in (False, True)
        for utterance in sentence_utterances("train", degraded) + joined_utterances("train", degraded)
    ]
