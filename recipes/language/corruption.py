"""Synthetic errors for the tagger to learn from: a learner's, by rule, and a recogniser's, by sound.

The corpus's errors all stand in simple sentences on a few topics. Errors put into fluent speech teach
the tagger to judge the words themselves, and not who is likely to have said them.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from recipes.language.labels import CORRECT, MISRECOGNISED, Labelled
from speakscore.features.vocabulary import zipf_frequencies
from speakscore.languages.en import LANGUAGE, listed_pronunciations
from speakscore.languages.en_irregular import BASE_FORMS


def _words(text: str) -> list[str]:
    return text.split()


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(">") for pair in text.split())


_AGREEMENT = _pairs(
    "is>are are>is was>were were>was has>have have>has does>do doesn't>don't don't>doesn't am>is isn't>aren't"
)
_PRONOUNS = _pairs("i>me he>him she>her we>us they>them my>me their>they our>we his>he him>he them>they me>i")
_WITHOUT_VERB = _pairs("i'm>i it's>it he's>he she's>she they're>they we're>we that's>that there's>there")
_PREPOSITIONS = _words("in on at to for of with from about by")
_BE = _words("am is are was were be been i'm it's he's she's they're we're you're")
_BEFORE_BASE_FORM = _words("to can could will would should must did didn't don't doesn't can't couldn't")
_SUBJECTS = _words("i you we they he she it people")
_SINGULAR = _words("a an one every each another this")
_OPTIONAL_ARTICLE = _words("the my your his her our their some any no other")
_UNCOUNTABLE = _words("people children information advice furniture homework stuff money music equipment")

Edit = tuple[list[str], str]  # what is said in place of a word, and the kind of error


class LearnerErrors:
    def __init__(self, word_list: Path) -> None:
        """The CEFR-J word list gives the parts of speech."""
        with word_list.open(encoding="utf-8") as file:
            rows = [(row["headword"].split("/")[0], row["pos"]) for row in csv.DictReader(file)]
        self._nouns, self._verbs, self._adjectives = (
            {word for word, part in rows if part == wanted} for wanted in ("noun", "verb", "adjective")
        )
        self._plurals = {
            plural: noun for noun in sorted(self._nouns) for plural in self._inflected(noun, "s")
        }
        self._forms = {
            verb: [form for ending in ("s", "ing", "ed") for form in self._inflected(verb, ending)]
            for verb in sorted(self._verbs)
        }
        for form, verb in BASE_FORMS.items():
            if verb in self._forms and verb != "be":
                self._forms[verb].append(form)
        self._bases = {form: verb for verb, forms in self._forms.items() for form in forms}

    @staticmethod
    def _inflected(word: str, ending: str) -> list[str]:
        stems = (word, word[:-1], word + word[-1], word + "e", word[:-1] + "i", word[:-1] + "ie")
        forms = [stem + ending for stem in stems if stem + ending in zipf_frequencies("en")]
        return [form for form in forms if LANGUAGE.stem(form) == LANGUAGE.stem(word) and form != word][:1]

    def _verb_edits(self, before: str, word: str, rng: Random) -> Iterator[Edit]:
        if word in _AGREEMENT and before not in _BEFORE_BASE_FORM and (word, before) != ("don't", "and"):
            yield [_AGREEMENT[word]], "verb agreement"
        if word in _WITHOUT_VERB:
            yield [_WITHOUT_VERB[word], ""], "missing word"
        if word in _BE[:6] or (word == "to" and before in self._verbs):
            yield [""], "missing word"
        if self._forms.get(word) and before in _BEFORE_BASE_FORM:
            yield [rng.choice(self._forms[word])], "verb form"
        if word in self._verbs and before in _SUBJECTS[:4]:
            yield from (([form], "verb agreement") for form in self._inflected(word, "s"))
            for form in (word, *self._inflected(word, "ing")):
                if form == word:
                    yield ["am" if before == "i" else rng.choice(["is", "are"]), word], "verb form"
                else:
                    yield [form], "verb form"
        if base := self._bases.get(word):
            if before in (*_BE, *_PREPOSITIONS, "have", "has", "i've") and not word.endswith("s"):
                yield [base], "verb form"
            elif word.endswith("s") and before in ("he", "she", "it", "who", "that", "which"):
                yield [base], "verb agreement"
            elif before in ("he", "she", "it", "and") and not word.endswith(("s", "ing")):
                yield [base], "verb tense"

    def _noun_edits(self, before: str, word: str, after: list[str], rng: Random) -> Iterator[Edit]:
        if word in ("a", "an", "the") and not any(later in self._plurals for later in after):
            yield [""], "missing article"
        if word in self._plurals and before not in (*_OPTIONAL_ARTICLE, *_SUBJECTS):
            yield [self._plurals[word]], "singular or plural"
            if before in _PREPOSITIONS or before in self._verbs:
                yield ["a", word], "article"
        if word in _UNCOUNTABLE or (word in self._nouns and before in _SINGULAR):
            yield [(self._inflected(word, "s") or [word + "s"])[0]], "singular or plural"
        if word in _PRONOUNS and rng.random() < 0.25:
            yield [_PRONOUNS[word]], "pronoun"
        if word == "it" and after[0] in _BE:
            yield [""], "missing word"

    def _edits(self, before: str, word: str, after: list[str], rng: Random) -> Iterator[Edit]:
        yield from self._verb_edits(before, word, rng)
        yield from self._noun_edits(before, word, after, rng)
        if word in _PREPOSITIONS:
            yield [rng.choice([other for other in _PREPOSITIONS if other != word])], "preposition"
            if after[0] not in self._verbs:
                yield [""], "missing preposition"
        if word in ("the", "my", "them", "me", "him") and before in self._verbs and rng.random() < 0.4:
            yield [rng.choice(["to", "about", "with", "of"]), word], "preposition"
        if word.endswith("er") and (word == "better" or {word[:-1], word[:-2]} & self._adjectives):
            yield ["more", word], "word form"
        if word.endswith("ly") and word[:-2] in self._adjectives and word != "really":
            yield [word[:-2]], "word form"

    def add(self, tokens: Labelled, rate: float, rng: Random) -> Labelled:
        """Each word that a rule fits becomes an error with this probability."""
        words = ["", *(word for word, _ in tokens), "", ""]
        changed: Labelled = []
        missing = None  # the label that a dropped word leaves to the next
        for index, (word, label) in enumerate(tokens):
            follows_error = missing or (changed and changed[-1][1] != CORRECT)
            chosen = label == CORRECT and not follows_error and rng.random() < rate
            edits = list(self._edits(words[index], word, words[index + 2 : index + 4], rng)) if chosen else []
            if not edits:
                changed.append((word, missing or label))
                missing = None
                continue
            said, kind = rng.choice(edits)
            if said[-1]:
                changed += [(said[0], kind), *((later, None) for later in said[1:])]
            else:
                changed += [(earlier, None) for earlier in said[:-1]]
                missing = kind
        return changed


class RecognitionErrors:
    """Puts for a word another that sounds almost the same and is no form of it."""

    def __init__(self) -> None:
        self._by_sound = defaultdict(list)
        for word, zipf in zipf_frequencies("en").items():
            if zipf > 3.3 and len(word) > 2:
                for sound in self._sounds(word):
                    self._by_sound[sound].append(word)

    @staticmethod
    def _sounds(word: str) -> list[tuple[str, ...]]:
        """Its phones, whole and with each left out in turn. Two words that share one of these are alike."""
        return [
            phones[:index] + phones[index + 1 :]
            for phones in listed_pronunciations(word)[:1]
            for index in range(len(phones) + 1)
        ]

    def _alike(self, word: str) -> list[str]:
        others = (other for sound in self._sounds(word) for other in self._by_sound.get(sound, ()))
        return [other for other in others if LANGUAGE.stem(other) != LANGUAGE.stem(word)]

    def add(self, tokens: Labelled, rate: float, rng: Random) -> Labelled:
        changed = list(tokens)
        for index, (word, _) in enumerate(tokens):
            if len(word) > 3 and rng.random() < rate and (alike := self._alike(word)):
                changed[index] = (rng.choice(alike), MISRECOGNISED)
        return changed
