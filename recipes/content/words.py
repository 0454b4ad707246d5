"""The lexicon of word classes, the classifier for other words, and the classifier of prompts."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml
from sklearn.linear_model import LogisticRegression

from recipes.content.texts import Exchange, WrittenTexts
from speakscore.features.relevance.references import reference
from speakscore.features.relevance.weights import encode
from speakscore.features.relevance.word_classes import CLASSES, GENERAL, NEUTRAL, SPECIFIC, lexicon_path
from speakscore.features.vocabulary import zipf_frequencies
from speakscore.languages import get_language

LABELLED = yaml.safe_load(Path(__file__).with_name("words.yaml").read_text("utf-8"))
_COMMON_WORDS = 6000
_GRAMMATICAL = re.compile(r"[a-z]{1,2}|[ぁ-ゔー]+")  # single letters and the like, and hiragana alone


def as_layer(model: LogisticRegression) -> np.ndarray:
    return np.vstack([model.coef_.T, model.intercept_]).squeeze()


def _english_inflections(word: str) -> list[str]:
    bare, with_i = word.removesuffix("e"), re.sub("y$", "i", word)
    return [f"{word}s", f"{word}'s", f"{with_i}es", f"{with_i}ed", f"{with_i}ly", f"{bare}ed", f"{bare}ing"]


def write_lexicon(language_code: str) -> dict[str, int]:
    language, frequencies = get_language(language_code), zipf_frequencies(language_code)
    lists = {name: words.split() for name, words in LABELLED[language_code].items()}
    labelled = dict.fromkeys(lists["general"], GENERAL) | dict.fromkeys(lists["task"], NEUTRAL)
    inflected = {
        f: label for w, label in labelled.items() for f in _english_inflections(w) if f in frequencies
    }
    labelled = inflected | labelled | dict.fromkeys(lists["function"], NEUTRAL)
    classes = {}
    for written in list(frequencies)[:_COMMON_WORDS]:
        for word in language.spoken(written) if written.isalpha() else ():
            lemma = word if language_code == "en" else language.stem(word)  # English stems are no words
            classes[word] = labelled.get(lemma, NEUTRAL if _GRAMMATICAL.fullmatch(lemma) else SPECIFIC)
    classes |= labelled
    members = {name: " ".join(sorted(w for w in classes if CLASSES[classes[w]] == name)) for name in CLASSES}
    lexicon_path(language_code).write_text(json.dumps(members, ensure_ascii=False, indent=0) + "\n", "utf-8")
    return classes


def fit_word_classifier(classes: dict[str, int]) -> np.ndarray:
    vectors = np.array([encode(word, "en") for word in classes])
    return as_layer(LogisticRegression(C=10, max_iter=500).fit(vectors, list(classes.values())))


def fit_subject_classifier(answers: Sequence[Exchange], written: WrittenTexts) -> np.ndarray:
    """Picture tasks and prompts like them name no subject, unless a subject is added to them."""
    subjects = [question.keyword for question in written.questions]
    added = [
        f"{prompt} {wording.format(subjects[(3 * number + shift) % len(subjects)])}"
        for number, prompt in enumerate(written.without_subject)
        for shift, wording in enumerate(("It is about {}.", "The topic is {}."))
    ]
    asked = [answer for answer in answers if answer.is_asked]
    spoken = [answer.question for answer in asked if not answer.picture][:1500]
    groups = [  # the prompts, whether they name a subject, and the weight of each
        (written.without_subject, False, 10),
        ([answer.question for answer in asked if answer.picture][:400], False, 0.5),
        ([question.prompt for question in written.questions], True, 5),
        (added, True, 1),
        ([q for q in spoken if reference("question", q, "en").specific_words], True, 0.5),
    ]
    rows = [
        (reference("question", prompt, "en").subject_features, label, weight)
        for prompts, label, weight in groups
        for prompt in prompts
    ]
    features, labels, sample_weights = zip(*rows, strict=True)
    return as_layer(LogisticRegression(C=2, max_iter=500).fit(features, labels, np.array(sample_weights)))
