"""Readings with known miscues, made by changing the text of a real reading, or said by Piper."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
from msgspec import structs
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from wordfreq import top_n_list

from recipes import FEATURE_VERSION, sounds
from recipes.cache import cached
from recipes.corpus import clips, sentences
from recipes.folds import FOLDS, fold_of
from recipes.pronunciation.phone_model import phone_model_without
from speakscore.asr.acoustic.phone_model import shipped_phone_model
from speakscore.asr.alignment.encoder import Alignment
from speakscore.asr.alignment.text import align_text
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.stage import default_whisper, speech_for
from speakscore.languages.en import LANGUAGE, listed_pronunciations
from speakscore.languages.lexicon import pronunciations
from speakscore.records import Recipe, Recognition, TextAlignment, Word

KINDS = (
    *("correct", "substituted", "two sounds changed", "one sound changed", "a syllable changed"),
    *(
        "skipped",
        "skipped, but transcribed",
        "line skipped",
        "ending dropped",
        "ending dropped, but transcribed",
    ),
)
SPOKEN_KINDS = ("word left out", "ending left out", "first syllable misread")
_SYLLABLES = ("ker", "shoo", "flo", "gai")
# For each kind, the fewest phones of both words, and how many of them may differ.
_SIMILAR = {
    "two sounds changed": (4, (2,)),
    "one sound changed": (2, (1,)),
    "a syllable changed": (7, (2, 3)),
}
_SHORT_WORDS = ("the", "a", "to", "of", "and", "in", "is", "it")  # which Whisper writes where they belong
_LINE_WORDS = 10
_WELL_READ = 8.5  # the mean rating of a sentence's words
Window = tuple[np.ndarray, np.ndarray, tuple[Word, ...]]  # its frames, their log posteriors, its transcript
Example = tuple[str, Recognition, Sequence[int]]  # its kind, and the written words that are of that kind


def decoded(samples: np.ndarray) -> tuple[EncodedWindow, ...]:
    speech = speech_for(samples, Recipe(feature_version=FEATURE_VERSION))
    alone = (replace(speech, windows=(window,)) for window in speech.windows)
    return tuple(default_whisper(FEATURE_VERSION).encode_and_decode(one, LANGUAGE)[0] for one in alone)


@dataclass(frozen=True)
class Recording:
    name: str
    samples: Callable[[], np.ndarray]
    fold: int  # of its speaker
    words: list[str]
    ratings: Sequence[float]  # of each word, from 0 to 10

    def encoded(self) -> tuple[EncodedWindow, ...]:
        return cached(f"decoded/{self.name}", tuple[EncodedWindow, ...], lambda: decoded(self.samples()))

    def alignment(self, windows: Sequence[EncodedWindow]) -> Alignment:
        """Transcribe windows of this speaker's speech, with a phone model that did not learn from it."""
        model = shipped_phone_model(FEATURE_VERSION) if self.fold == FOLDS else phone_model_without(self.fold)
        return Alignment.of(default_whisper(FEATURE_VERSION), model, windows, FEATURE_VERSION)

    def _transcribe(self) -> tuple[Window, ...]:
        alignment = self.alignment(self.encoded())
        return tuple(
            (posteriorgram.encoded.frames, posteriorgram.log_probabilities, tuple(transcript.words))
            for posteriorgram, transcript in zip(alignment.posteriorgrams, alignment.transcripts, strict=True)
        )

    @cached_property
    def _windows(self) -> tuple[Window, ...]:
        return cached(f"posteriorgrams/{self.name}", tuple[Window, ...], self._transcribe)

    def aligned_to(self, words: Sequence[str]) -> Recognition:
        """The transcript and the alignment of a text, without the encoder's states."""
        empty = EncodedWindow(np.zeros(0), np.zeros(0), np.zeros(0), (), {})
        posteriorgrams = [
            Posteriorgram(replace(empty, frames=frames), logs, pronunciations)
            for frames, logs, _ in self._windows
        ]
        transcripts = [transcript for *_, transcript in self._windows]
        text = align_text(" ".join(words), posteriorgrams, transcripts, FEATURE_VERSION, normalise=True)
        words_said = sum(map(tuple, text.words_by_window), ())
        aligned = TextAlignment(words_said, written=text.written, feature_version=FEATURE_VERSION)
        return Recognition(words=sum(transcripts, ()), text_alignment=aligned)

    @property
    def has_words(self) -> bool:
        return any(transcript for *_, transcript in self._windows)


def unrated(table: str) -> list[Recording]:
    """The recordings of a table of correct readings, such as `librispeech/train`."""
    recordings = []
    for clip in clips(table):
        fold = FOLDS if table.endswith("/dev") else zlib.crc32(clip.speaker.encode()) % FOLDS
        recordings.append(
            Recording(
                clip.path.stem, clip.samples, fold, words := LANGUAGE.split(clip.text), [10] * len(words)
            )
        )
    return recordings


def rated(split: str) -> list[Recording]:
    return [
        Recording(s.id, s.samples, fold_of(s.speaker), s.text.split(), s.word_ratings)
        for s in sentences(split)
    ]


def _inflections(word: str) -> Iterator[str]:
    """The word with a plural or a past ending, where that only adds sounds."""
    for stem in listed_pronunciations(word.lower())[: len(word) > 3]:
        for ending in ("s", "ed"):
            whole = next(iter(listed_pronunciations(word.lower() + ending)), ())
            if len(whole) > len(stem) and whole[: len(stem)] == stem:
                yield word + (ending.upper() if word.isupper() else ending)


def _sounds(word: str) -> str:
    """The word's usual phones, as one character each."""
    return "".join(chr(int(phone, 36)) for phone in pronunciations(word)[0])


@cache
def _common_words() -> dict[str, str]:
    common = (word for word in top_n_list("en", 8000) if word.isalpha() and len(word) > 2)
    return {word: _sounds(word) for word in common if listed_pronunciations(word)}


@cache
def _similar(word: str, kind: str) -> list[str]:
    """The common words that differ from this one as `_SIMILAR` says, and sound like it in no accent."""
    min_phones, distances = _SIMILAR[kind]
    if len(sounds := _sounds(word)) < min_phones:
        return []
    near = process.extract(sounds, _common_words(), scorer=Levenshtein.distance, score_cutoff=3, limit=30)
    return [
        other.upper() if word.isupper() else other
        for other_sounds, distance, other in near
        if distance in distances
        and len(other_sounds) >= min_phones
        and min(Levenshtein.distance(a, b) for a in pronunciations(word) for b in pronunciations(other))
        in distances
    ]


def _repaired(recognition: Recognition, at: int) -> Recognition:
    """As if Whisper had written a word as the text has it, which it does where the sentence calls for it."""
    word = recognition.text_alignment.words[recognition.text_alignment.written_slices[at].start]
    # The decoder's confidence in the endings that it added to Piper's speech is spread over about this range.
    word = replace(word, confidence=np.random.default_rng(round(100 * word.end_s)).uniform(0.5, 1))
    before = [other for other in recognition.words if other.middle_s <= word.start_s]
    after = [other for other in recognition.words[len(before) :] if other.middle_s >= word.end_s]
    return structs.replace(recognition, words=(*before, word, *after))


def _miscues(recording: Recording, line: Sequence[str], random: np.random.Generator) -> Iterator[Example]:
    words = recording.words
    right = [index for index, rating in enumerate(recording.ratings) if rating == 10]

    def changed(at: int, new: Sequence[str], replaced: int = 0) -> Recognition:
        return recording.aligned_to([*words[:at], *new, *words[at + replaced :]])

    def choice(items: Sequence):
        return items[random.integers(len(items))]

    at, other, short = int(random.integers(len(words))), choice(line), choice(_SHORT_WORDS)
    if not set(pronunciations(other)) & set(pronunciations(words[at])):
        yield "substituted", changed(at, [other], 1), [at]
    beside = [pronunciations(word) for word in words[max(at - 1, 0) : at + 1]]
    if pronunciations(other) not in beside:  # or either could be the one that was skipped
        yield "skipped", changed(at, [other]), [at]
    if pronunciations(short) not in beside:
        short = short.upper() if words[at].isupper() else short
        yield "skipped, but transcribed", _repaired(changed(at, [short]), at), [at]
    if (line := line[:_LINE_WORDS]) != words[:_LINE_WORDS]:
        yield "line skipped", changed(at, line), range(at, at + len(line))
    for kind in _SIMILAR:
        if places := [index for index in right if _similar(words[index], kind)]:
            at = choice(places)
            yield kind, changed(at, [choice(_similar(words[at], kind))], 1), [at]
    if longer := [(index, form) for index in right for form in _inflections(words[index])]:
        at, form = choice(longer)
        yield "ending dropped", (recognition := changed(at, [form], 1)), [at]
        yield "ending dropped, but transcribed", _repaired(recognition, at), [at]


def examples(recordings: Sequence[Recording]) -> Iterator[tuple[Recording, Example]]:
    """Each recording with its own text, and if it was read well, with one for each other of `KINDS`."""
    random = np.random.default_rng(0)
    for recording in (one for one in recordings if one.has_words):
        right = [index for index, rating in enumerate(recording.ratings) if rating == 10]
        yield recording, ("correct", recording.aligned_to(recording.words), right)
        if np.mean(recording.ratings) >= _WELL_READ and len(recording.words) >= 3:
            line = recordings[random.integers(len(recordings))].words
            yield from ((recording, example) for example in _miscues(recording, line, random))


def _misreadings(words: Sequence[str], random: np.random.Generator) -> Iterator[tuple[str, int, str]]:
    """Each of `SPOKEN_KINDS` that a sentence allows, with the word's index and what is said for it."""
    yield "word left out", int(random.integers(len(words))), ""
    for at, word in enumerate(words):
        if stems := [stem for stem in (word[:-1], word[:-2]) if word in _inflections(stem)]:
            yield "ending left out", at, stems[0]
        if LANGUAGE.syllables(word) >= 3:
            yield "first syllable misread", at, re.sub("^[^aeiou]*[aeiou]+", random.choice(_SYLLABLES), word)


def spoken_examples(
    split: str, counts: Mapping[str, int], voices: Sequence[str]
) -> Iterator[tuple[Recording, Example]]:
    """So many miscues of each kind, said in speechocean762's sentences. Whisper is free to repair these."""
    random, made = np.random.default_rng(0), Counter[str]()
    for text in random.permutation(sorted({sentence.text.lower() for sentence in sentences(split)})):
        for kind, at, said in _misreadings(words := text.split(), random):
            if (number := made[kind]) < counts[kind]:
                made[kind] += 1
                spoken = " ".join([*words[:at], said, *words[at + 1 :]]) + "."
                samples = partial(sounds.spoken, spoken, voices[number % len(voices)], steady=True)
                name, ratings = f"piper-{split}-{kind}-{number}", [10] * len(words)
                recording = Recording(
                    name, samples, number % FOLDS if split == "train" else FOLDS, words, ratings
                )
                yield recording, (kind, recording.aligned_to(words), [at])
