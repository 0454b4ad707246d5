"""Fits the models of the level on nict-jle/train: python -m recipes.language.level

It writes `structures.json`, `wording.safetensors` and `traits.json` beside the tagger, which must be there.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np
from safetensors.numpy import save_file
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from recipes.language.examples import CORPUS, Example, read_examples
from recipes.language.traits import fit_traits
from recipes.language.word_list import OPEN_CLASSES, read_profiles
from recipes.nict_jle import read_tagged
from speakscore.features.language.structures import STRUCTURES, StructureModel, distinct_ngrams, length_norm
from speakscore.features.language.tokens import COMMON_ZIPF, WEIGHTS
from speakscore.features.language.wording import WORDING, WordingModel
from speakscore.features.vocabulary import zipf_frequencies
from speakscore.scoring.scorers.language import LanguageTrait

TRAITS = WEIGHTS / "traits.json"

_FOLDS = 5
_FUNCTION_ZIPF = 4.0  # a rarer function word is too seldom said to learn from
_NGRAM_EXAMPLES = 6  # in which an n-gram must occur
_STRUCTURE_PENALTY, _WORDING_PENALTY = 2.25, 4500.0
_FULL_WEIGHT_WORDS = 150


def _function_words() -> frozenset[str]:
    closed = {word for word, part, _ in read_profiles() if part not in (*OPEN_CLASSES, "number")}
    return frozenset(
        word
        for word, zipf in zipf_frequencies("en").items()
        if zipf >= COMMON_ZIPF or (zipf > _FUNCTION_ZIPF and (word in closed or "'" in word))
    )


def _targets(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    """The logarithms of the levels, since speech differs less between high levels, and the weights.

    A longer example says more about its speaker, and a task is more like a test's answer than a conversation.
    """
    words = np.minimum([example.analysis.word_count for example in examples], _FULL_WEIGHT_WORDS)
    weights = words / 100 * [1.4 if example.is_task else 0.7 for example in examples]
    return np.log([example.level for example in examples]), weights


def fit_structures(examples: Sequence[Example]) -> StructureModel:
    function_words = _function_words()
    ngrams = [distinct_ngrams(example.analysis.tokens, function_words) for example in examples]
    counts = Counter(ngram for found in ngrams for ngram in found)
    idf = {ngram: np.log(len(examples) / n) / 4 for ngram, n in counts.items() if n >= _NGRAM_EXAMPLES}
    norms = [length_norm(example.analysis.tokens) for example in examples]
    vectoriser = DictVectorizer()
    rows = vectoriser.fit_transform(
        {ngram: idf[ngram] / norm for ngram in found if ngram in idf}
        for found, norm in zip(ngrams, norms, strict=True)
    )
    ridge = Ridge(_STRUCTURE_PENALTY, solver="sparse_cg", tol=1e-3).fit(rows, *_targets(examples))
    weights = zip(vectoriser.feature_names_, ridge.coef_, strict=True)
    return StructureModel(
        function_words,
        {ngram: round(float(w * idf[ngram]), 4) for ngram, w in weights},
        float(ridge.intercept_),
    )


def fit_wording(examples: Sequence[Example]) -> WordingModel:
    states = np.stack([example.encoded.mean_state for example in examples])
    spread = states.std(axis=0)
    ridge = Ridge(_WORDING_PENALTY).fit((states / spread).reshape(len(states), -1), *_targets(examples))
    return WordingModel(ridge.coef_.reshape(spread.shape) / spread, np.array([ridge.intercept_], np.float32))


@dataclass(frozen=True)
class LevelModels:
    structures: StructureModel
    wording: WordingModel

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "LevelModels":
        return cls(fit_structures(examples), fit_wording(examples))

    def measures(self, example: Example) -> dict[str, float]:
        return example.fixed_measures | {
            "structure_level": self.structures.level(example.analysis.tokens),
            "wording_level": np.exp(self.wording.log_levels(example.encoded.mean_state)).item(),
        }


def out_of_fold(examples: Sequence[Example]) -> list[tuple[Example, dict[str, float]]]:
    """The tasks' measures, from models that never met the speaker. That leaves out the tagged speakers."""
    tagged = {interview.speaker for interview in read_tagged(CORPUS / "train")}
    measured = []
    for fold in range(_FOLDS):
        held_out = {e.speaker for e in examples if zlib.crc32(e.speaker.encode()) % _FOLDS == fold} - tagged
        models = LevelModels.fit([example for example in examples if example.speaker not in held_out])
        measured += [(e, models.measures(e)) for e in examples if e.is_task and e.speaker in held_out]
    return measured


@cache
def shipped_traits() -> dict[str, LanguageTrait]:
    return msgspec.json.decode(TRAITS.read_bytes(), type=dict[str, LanguageTrait])


def main() -> None:
    examples = read_examples("train", conversations=True)
    traits, models = fit_traits(out_of_fold(examples)), LevelModels.fit(examples)
    STRUCTURES.write_bytes(msgspec.json.encode(models.structures, order="deterministic") + b"\n")
    save_file(vars(models.wording), WORDING)
    TRAITS.write_bytes(msgspec.json.format(msgspec.json.encode(traits), indent=1) + b"\n")


if __name__ == "__main__":
    main()
