"""Recordings to time: speechocean762's dev sentences, other corpora's, and these joined."""

import csv
import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein

from recipes import corpus
from recipes.corpus import DATA, joined_answers, sentences
from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.client import Fields
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.settings.speech import SpeechSettings

Item = TypeVar("Item")


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str

    def samples(self) -> np.ndarray:
        return decode(self.path.read_bytes())

    @cached_property
    def duration_s(self) -> float:
        return len(self.samples()) / SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Workload:
    language: str
    clips: tuple[Clip, ...]
    read_aloud: bool = False  # speakscore is given the text, and judges the reading too

    @property
    def prompt(self) -> str | None:
        """What an open answer is sent with, so that it gets every score. Japanese has no default model."""
        return "Tell me about your daily life." if self.language == "en" and not self.read_aloud else None

    @property
    def audio_s(self) -> float:
        return sum(clip.duration_s for clip in self.clips)

    @property
    def label(self) -> str:
        count, kind = len(self.clips), "reading" if self.read_aloud else "open answer"
        language = {"en": "English", "ja": "Japanese"}[self.language]
        return f"{count} {language} {kind}{'s' * (count > 1)} of {self.audio_s / count:.0f} s"

    def fields(self, clip: Clip) -> Fields:
        """What the client sends with a clip."""
        return Fields(language=self.language, text=clip.text if self.read_aloud else None, prompt=self.prompt)

    def speed(self, elapsed_s: float) -> str:
        return f"{self.audio_s / elapsed_s:.0f}x real time"

    @property
    def error_name(self) -> str:
        return "WER" if get_language(self.language).joiner else "CER"

    def _units(self, text: str) -> list[str]:
        language = get_language(self.language)
        if language.joiner:
            return spoken_words(text, language)
        return list(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))

    def error_rate(self, transcripts: Sequence[str]) -> float:
        pairs = [
            (self._units(c.text), self._units(text)) for c, text in zip(self.clips, transcripts, strict=True)
        ]
        return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(said) for said, _ in pairs)


def cache_folder() -> Path:
    folder = SpeechSettings().model_dir / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def spread(items: Sequence[Item], count: int) -> tuple[Item, ...]:
    """Pick evenly spaced items, so that a small sample still has many speakers."""
    count = min(count, len(items))
    return tuple(items[index * len(items) // count] for index in range(count))


def corpus_clips(language: str) -> list[Clip]:
    if language == "en":
        return [Clip(sentence.path, sentence.text + ".") for sentence in sentences("dev")]
    with (DATA / "commonvoice-ja/clips.csv").open(encoding="utf-8", newline="") as file:
        return [Clip(DATA / "commonvoice-ja" / row["audio"], row["text"]) for row in csv.DictReader(file)]


def _join(clips: Sequence[Clip]) -> Clip:
    """Join clips into one Opus file, which is what browsers send. Encoding is slow, so the file is cached."""
    digest = hashlib.sha256(" ".join(clip.path.name for clip in clips).encode()).hexdigest()[:16]
    path = cache_folder() / f"{digest}.ogg"
    if not path.exists():
        samples = np.concatenate([clip.samples() for clip in clips])
        path.with_suffix(".part").write_bytes(encoded(samples, "ogg", "libopus", bit_rate=40_000))
        path.with_suffix(".part").replace(path)
    return Clip(path, " ".join(clip.text for clip in clips))


def sentence_workload(language: str, count: int, read_aloud: bool = True) -> Workload:
    return Workload(language, spread(corpus_clips(language), count), read_aloud)


def joined_workload(count: int) -> Workload:
    """Answers of one speaker's 13 sentences each, which last about 50 s."""
    answers = spread(joined_answers("dev", 13), count)
    return Workload("en", tuple(_join([Clip(s.path, s.text + ".") for s in a.sentences]) for a in answers))


def timed_workload(language: str, count: int, duration_s: float, within_s: float | None = None) -> Workload:
    """Answers of as many whole sentences as fit in the duration, from the corpus's first `within_s`."""
    clips = corpus_clips(language)
    if within_s:
        clips = _filling(clips, 0, within_s)
    return Workload(language, _timed_answers(clips, count, duration_s))


def native_workload(count: int, duration_s: float) -> Workload:
    """Answers of LibriSpeech's readers, who give the decoder far more words a second than learners do."""
    clips = [Clip(clip.path, clip.text + ".") for clip in corpus.clips("librispeech/dev")]
    return Workload("en", _timed_answers(clips, count, duration_s))


def one_voice_workload(duration_s: float) -> Workload:
    """An answer of the first speaker's sentences, over and over."""
    own = [Clip(s.path, s.text + ".") for s in joined_answers("dev", 20)[0].sentences]
    return Workload("en", _timed_answers(own, 1, duration_s))


def _timed_answers(clips: Sequence[Clip], count: int, duration_s: float) -> tuple[Clip, ...]:
    """Answers that start at evenly spaced clips, each joined from as many as fit in the duration."""
    starts = spread(range(len(clips)), count)
    return tuple(_join(_filling(clips, start, duration_s)) for start in starts)


def _filling(clips: Sequence[Clip], start: int, duration_s: float) -> list[Clip]:
    taken: list[Clip] = []
    for clip in islice(cycle(clips), start, None):
        if (duration_s := duration_s - clip.duration_s) < 0 and taken:
            break
        taken.append(clip)
    return taken
