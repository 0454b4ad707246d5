"""Fits the miscue classifier: python -m recipes.miscues

Miscues are made by changing the text that a correct reading is judged against.
"""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import save_file
from sklearn.ensemble import GradientBoostingClassifier

from recipes import FEATURE_VERSION
from recipes.cache import cached
from recipes.corpus import DATA, sentences
from speakscore.asr.acoustic.phone_model import shipped_phone_model
from speakscore.asr.alignment.encoder import Alignment
from speakscore.asr.alignment.text import align_text, as_read
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.stage import default_whisper
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE, Pronunciation, listed_pronunciations, written_pronunciations
from speakscore.records import Recognition, TextAlignment, Word
from speakscore.scoring.miscue_classifier import WEIGHTS, word_features
from speakscore.scoring.scorers import predictors
from speakscore.scoring.word_matching import match_words

# What each kind of example weighs. A false miscue is the worse mistake, and a line has many words.
KINDS = {
    "correct": 1.6,
    "substituted": 1.0,
    "similar word": 1.0,
    "skipped": 1.0,
    "line skipped": 0.2,
    "ending dropped": 1.0,
}
_LINE_WORDS = 10
_WELL_READ = 8.5  # the mean rating of a sentence's words
Window = tuple[np.ndarray, np.ndarray, tuple[Word, ...]]  # its frames, their log posteriors, its transcript


@dataclass(frozen=True)
class Recording:
    path: Path
    words: list[str]
    ratings: Sequence[float]  # of each word, from 0 to 10

    def _windows(self) -> tuple[Window, ...]:
        speech, whisper = find_speech(decode(self.path.read_bytes())), default_whisper()
        windows = whisper.encode_and_decode(speech, LANGUAGE) if speech.windows else []
        heard = Alignment.of(whisper, shipped_phone_model(FEATURE_VERSION), windows, FEATURE_VERSION)
        return tuple(
            (posteriorgram.encoded.frames, posteriorgram.log_probabilities, tuple(transcript.words))
            for posteriorgram, transcript in zip(heard.posteriorgrams, heard.transcripts, strict=True)
        )

    def aligned_to(self, words: Sequence[str]) -> Recognition:
        """The transcript and the alignment of a text, without the encoder's states."""
        windows = cached(f"posteriorgrams/{self.path.stem}", tuple[Window, ...], self._windows)
        if not windows:
            return Recognition()
        empty = EncodedWindow(np.zeros(0), np.zeros(0), np.zeros(0), (), {})
        posteriorgrams = [Posteriorgram(replace(empty, frames=frames), logs) for frames, logs, _ in windows]
        transcripts = [transcript for *_, transcript in windows]
        read = as_read(" ".join(words), posteriorgrams, transcripts, FEATURE_VERSION)
        by_window, _ = align_text([one for _, said in read for one in said], posteriorgrams, transcripts)
        written = tuple((text, len(said)) for text, said in read)
        aligned = TextAlignment(sum(map(tuple, by_window), ()), written=written)
        return Recognition(words=sum(transcripts, ()), text_alignment=aligned)


def unrated(table: str) -> list[Recording]:
    """The recordings of a table of correct readings."""
    with (DATA / table).open(encoding="utf-8", newline="") as file:
        rows = [
            ((DATA / table).parent / row["audio"], LANGUAGE.split(row["text"]))
            for row in csv.DictReader(file)
        ]
    return [Recording(path, words, [10] * len(words)) for path, words in rows]


def rated(split: str) -> list[Recording]:
    return [Recording(one.path, one.text.split(), one.word_ratings) for one in sentences(split)]


def _inflections(word: str) -> Iterator[str]:
    """The word with a plural or a past ending, where that only adds sounds."""
    for stem in listed_pronunciations(word.lower())[: len(word) > 3]:
        for ending in ("s", "ed"):
            whole = next(iter(listed_pronunciations(word.lower() + ending)), ())
            if len(whole) > len(stem) and whole[: len(stem)] == stem:
                yield word + (ending.upper() if word.isupper() else ending)


def _similar(word: str, vocabulary: Mapping[str, Pronunciation]) -> str | None:
    """A word that differs from this one in two phones, and shares at least as many."""
    own = written_pronunciations(word)[0]
    found = (other for other, phones in vocabulary.items() if Levenshtein.distance(own, phones) == 2)
    return next((other for other in found if len(vocabulary[other]) >= 4), None) if len(own) >= 4 else None


def examples(recordings: Sequence[Recording]) -> Iterator[tuple[str, Recognition, Sequence[int]]]:
    """Each of `KINDS`, a recording aligned to a text that makes it so, and the written words concerned."""
    random = np.random.default_rng(0)
    vocabulary = {
        word: written_pronunciations(word)[0] for recording in recordings for word in recording.words
    }
    for recording in recordings:
        words = recording.words
        right = [index for index, rating in enumerate(recording.ratings) if rating == 10]
        yield "correct", recording.aligned_to(words), right
        if np.mean(recording.ratings) < _WELL_READ or len(words) < 3:
            continue
        at, line = int(random.integers(len(words))), recordings[random.integers(len(recordings))].words
        before, after, other, line = words[:at], words[at:], str(random.choice(line)), line[:_LINE_WORDS]
        if written_pronunciations(other) != written_pronunciations(words[at]):
            yield "substituted", recording.aligned_to([*before, other, *after[1:]]), [at]
            yield "skipped", recording.aligned_to([*before, other, *after]), [at]
        if right and (similar := _similar(words[place := right[random.integers(len(right))]], vocabulary)):
            yield (
                "similar word",
                recording.aligned_to([*words[:place], similar, *words[place + 1 :]]),
                [place],
            )
        if line != words[:_LINE_WORDS]:
            yield "line skipped", recording.aligned_to([*before, *line, *after]), range(at, at + len(line))
        if longer := [(index, form) for index in right for form in _inflections(words[index])]:
            at, form = longer[random.integers(len(longer))]
            yield "ending dropped", recording.aligned_to([*words[:at], form, *words[at + 1 :]]), [at]


def main() -> None:
    corpora = unrated("librispeech/train.csv")[::4], unrated("commonvoice-en/clips.csv"), rated("train")[::6]
    rows, kinds = [], []
    for kind, recognition, written in (example for corpus in corpora for example in examples(corpus)):
        if aligned := recognition.text_alignment:
            matches = match_words([word.text for word in aligned.words], recognition.words, LANGUAGE)
            features, slices = (
                word_features(aligned.words, recognition.words, matches),
                aligned.written_slices,
            )
            unmatched = [slices[i].start for i in written if not matches[slices[i].start].exact]
            rows += list(features[unmatched])
            kinds += [kind] * len(unmatched)
    model = GradientBoostingClassifier(
        init="zero", n_estimators=120, learning_rate=0.07, max_depth=4, min_samples_leaf=20, random_state=0
    )
    model.fit(rows, [kind != "correct" for kind in kinds], [KINDS[kind] for kind in kinds])
    save_file(predictors.store(predictors.export(model), "trees"), WEIGHTS)


if __name__ == "__main__":
    main()
