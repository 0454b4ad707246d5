"""What an answer is compared with: the prompt, the topic, the keywords and the sample answers."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from speakscore.features.relevance.weights import encode, linear, weights
from speakscore.features.relevance.word_classes import GENERAL, SPECIFIC, word_class
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words
from speakscore.records import Task

Kind = Literal["question", "keywords", "sample"]  # a prompt and a topic are both questions


@dataclass(frozen=True)
class TaskText:
    kind: Kind
    text: str
    vector: np.ndarray
    subject_vector: np.ndarray  # of its words that are not neutral
    subject_stems: frozenset[str]  # of its specific words, or of its general ones if it has no others
    general_words: int
    specific_words: int

    @property
    def subject_features(self) -> np.ndarray:
        """The inputs of the classifier that decides whether it names a subject."""
        counts = [min(self.specific_words, 1), min(self.specific_words, 3), min(self.general_words, 2)]
        return np.concatenate([self.vector, np.array(counts) / 4])


@lru_cache(1024)  # an item's references come with every answer to it
def reference(kind: Kind, text: str, language_code: str) -> TaskText:
    language = get_language(language_code)
    classes = {word: word_class(word, language_code) for word in spoken_words(text, language)}
    general, specific = ([w for w in classes if classes[w] == wanted] for wanted in (GENERAL, SPECIFIC))
    subject = " ".join(word for word in classes if classes[word] in (GENERAL, SPECIFIC))
    stems = frozenset(map(language.stem, specific or general))
    vectors = encode(text, language_code), encode(subject, language_code)
    return TaskText(kind, text, *vectors, stems, len(general), len(specific))


def names_subject(candidate: TaskText, language_code: str) -> bool:
    """False for a prompt that leaves its subject to a picture, a recording or the speaker's choice."""
    if candidate.kind != "question" or not candidate.subject_stems:
        return bool(candidate.subject_stems)
    return bool(linear(candidate.subject_features, weights(language_code)["names_subject"]) > 0)


def references(task: Task) -> list[TaskText]:
    """The task's references that name a subject."""
    texts: list[tuple[Kind, str | None]] = [
        ("question", task.prompt),
        ("question", task.topic),
        ("keywords", ", ".join(task.keywords)),
    ]
    texts += [("sample", sample) for sample in task.samples]
    given = (reference(kind, text, task.language) for kind, text in texts if text)
    return [candidate for candidate in given if names_subject(candidate, task.language)]
