"""Recordings whose phones are known: learners' as rated, fluent readers', and synthetic ones with errors."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.signal import resample_poly

from recipes import RECIPE, degrade
from recipes.cache import cached
from recipes.corpus import Joined, clips, joined_answers, phone_ratings, sentences
from recipes.folds import FOLDS, fold_of
from recipes.pronunciation.mistakes import Phrase, training_phrases
from recipes.pronunciation.synthesis import ScriptWord
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.stage import default_whisper, speech_for
from speakscore.languages import lexicon
from speakscore.languages.en import LANGUAGE, Pronunciation

MISSING, WRONG, UNKNOWN = "", "wrong", "unknown"  # what was said for a phone, where it is no phone
_RIGHT_FROM, _WRONG_BELOW = 1.8, 0.5  # of the raters' mean, from 0 to 2


@dataclass(frozen=True)
class Variant:
    """One pronunciation of a word, with what was said for each phone if the speaker aimed at it."""

    expected: Pronunciation
    said: tuple[str, ...]
    stress: int | None = None  # the syllable that was stressed, where that is known

    @property
    def spoken(self) -> Pronunciation:
        pairs = zip(self.expected, self.said, strict=True)
        return tuple(phone if said in (WRONG, UNKNOWN) else said for phone, said in pairs if said != MISSING)


@dataclass(frozen=True)
class Reading:
    key: str
    source: str  # "learner", "fluent" or "synthetic"
    fold: int
    samples: Callable[[], np.ndarray]
    words: Callable[[], list[list[Variant]]]
    pauses_are_silent: bool = True  # those of a weak reading hold false starts

    def encoded(self) -> EncodedWindow:
        """The encoder's states, with the windows laid end to end."""
        return cached(f"readings/{self.key}", EncodedWindow, lambda: encode(self.samples()))


def encode(samples: np.ndarray) -> EncodedWindow:
    speech = speech_for(samples, RECIPE)
    windows = [default_whisper().encode(speech, frames) for frames in speech.windows or [np.arange(10)]]
    return EncodedWindow(
        np.concatenate([window.frames for window in windows]),
        np.concatenate([window.inner for window in windows], axis=1),
        np.concatenate([window.last[: len(window.frames)] for window in windows]),
        (),
        {},
    )


def counterparts(phones: Sequence[str], others: Sequence[str]) -> list[int | None]:
    """For each phone, the index of the one in its place in another pronunciation of the word."""
    indices: list[int | None] = [None] * len(phones)
    for block in Levenshtein.opcodes(phones, others):
        if block.tag in ("equal", "replace"):
            indices[block.src_start : block.src_end] = range(block.dest_start, block.dest_end)
    return indices


def _sure_stress(text: str, phones: Pronunciation) -> int | None:
    syllables = lexicon.stressed_syllables(text, phones)
    return syllables[0] if len(syllables) == 1 else None


def _fluent_word(text: str) -> list[Variant]:
    known = lexicon.in_dictionary(text)
    return [
        Variant(phones, phones if known else (UNKNOWN,) * len(phones), _sure_stress(text, phones))
        for phones in lexicon.pronunciations(text)
    ]


def _rated_word(text: str, rated: Sequence[tuple[str, float]]) -> list[Variant]:
    rated_phones, ratings = zip(*rated, strict=True)
    variants = []
    for phones in lexicon.pronunciations(text):
        scores = [min(ratings) if n is None else ratings[n] for n in counterparts(phones, rated_phones)]
        said = tuple(
            phone if score >= _RIGHT_FROM else WRONG if score < _WRONG_BELOW else UNKNOWN
            for phone, score in zip(phones, scores, strict=True)
        )
        variants.append(Variant(phones, said, _sure_stress(text, phones) if min(ratings) == 2 else None))
    return variants


def scripted_word(word: ScriptWord) -> list[Variant]:
    """Carry a script's errors over to those of the lexicon's pronunciations that have the changed phones."""
    changed = {n for n, said in enumerate(word.said) if said != word.intended[n]}
    variants = []
    for variant in _fluent_word(word.text):
        indices = counterparts(variant.expected, word.intended)
        pairs = list(zip(indices, variant.expected, variant.said, strict=True))
        if changed <= {n for n, phone, _ in pairs if n is not None and word.intended[n] == phone}:
            said = tuple(word.said[n] if n in changed else said for n, _, said in pairs)
            stress = word.stressed_syllable if word.stress_moved else variant.stress
            variants.append(Variant(variant.expected, said, stress))
    spoken = tuple(filter(None, word.said))
    return variants or [Variant(spoken, (UNKNOWN,) * len(spoken))]


def _augmented(samples: Callable[[], np.ndarray], key: str, speeds: tuple[int, int] = (18, 25)) -> np.ndarray:
    """Degrade a recording, and play it at another speed, in twentieths, which gives it another voice."""
    rng = degrade.generator(key)
    return degrade.at_random(resample_poly(samples(), 20, rng.integers(*speeds)).astype(np.float32), rng)


def _learners() -> Iterator[Reading]:
    ratings = phone_ratings()

    def words(answer: Joined) -> list[list[Variant]]:
        return [
            _rated_word(text, ratings[sentence.id][position])
            for sentence in answer.sentences
            for position, text in enumerate(sentence.text.split())
        ]

    for answer in [*(Joined((s,)) for s in sentences("train")), *joined_answers("train", 4)]:
        key, joined = f"{answer.sentences[0].id}-{len(answer.sentences)}", len(answer.sentences) > 1
        samples = partial(_augmented, answer.samples, key, (19, 22)) if joined else answer.samples
        fluent = min(sentence.ratings[0] for sentence in answer.sentences) >= 7
        yield Reading(key, "learner", fold_of(answer.speaker), samples, partial(words, answer), fluent)


def _twice(key: str, source: str, group: str, samples: Callable, words: Callable) -> Iterator[Reading]:
    fold = zlib.crc32(group.encode()) % FOLDS
    yield Reading(key, source, fold, samples, words)
    yield Reading(f"{key}-augmented", source, fold, partial(_augmented, samples, key), words)


def synthetic_readings(phrases: dict[str, Phrase]) -> list[Reading]:
    readings: list[Reading] = []
    for key, phrase in phrases.items():
        words = partial(lambda script: list(map(scripted_word, script)), phrase.script)
        readings += _twice(key, "synthetic", key, phrase.samples.copy, words)
    return readings


@cache
def training_readings() -> list[Reading]:
    readings = list(_learners())
    for clip in clips("librispeech/train") + clips("commonvoice-en/clips"):
        words = partial(lambda text: list(map(_fluent_word, LANGUAGE.split(text))), clip.text)
        readings += _twice(clip.path.stem, "fluent", clip.speaker, clip.samples, words)
    return readings + synthetic_readings(training_phrases())
