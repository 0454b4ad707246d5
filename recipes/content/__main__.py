"""Builds the weights of the `relevance` features, in about five minutes for each encoder.

    python -m recipes.content                  # English
    python -m recipes.content --multilingual   # other languages

Both learn from the NICT JLE Corpus's training part and `tuning.yaml`, which are English. The multilingual
encoder gives a sentence and its translation like vectors, and that carries the weights over.
"""

import argparse
import csv
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from recipes.content.examples import ExampleMaker
from recipes.content.stock_phrases import fit_stock_classifier
from recipes.content.texts import exchanges, read_written
from recipes.content.topic import fit_fold_projections, fit_topic_network, measure_examples
from recipes.content.word_order import write_word_order
from recipes.content.words import fit_subject_classifier, fit_word_classifier, write_lexicon
from recipes.corpus import DATA
from recipes.nict_jle import Interview, read_learners, read_natives
from speakscore.features.relevance.weights import ENCODERS, Weights, weights, weights_path
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words

_MULTILINGUAL_ANSWERS = 6000  # about half, to keep the time down


def _add(fitted: Weights, learnt: Weights) -> None:
    """Each step is saved at once, since the next one runs the product's code on it."""
    fitted |= {name: np.ascontiguousarray(array, np.float16) for name, array in learnt.items()}
    weights_path("en").write_bytes(save(fitted))
    weights.cache_clear()


def _english_word_order(interviews: Sequence[Interview]) -> None:
    turns = [
        turn.text for interview in interviews for section in interview.sections for turn in section.turns
    ]
    write_word_order(
        [spoken_words(turn, get_language("en")) for turn in turns], "en", alone=200, clustered=120
    )


def _japanese_word_order() -> None:
    """Common Voice's few hundred sentences are enough for particles and endings, which decide most."""
    tables = sorted((DATA / "commonvoice-ja").glob("*.csv"))
    texts = {row["text"] for path in tables for row in csv.DictReader(path.read_text("utf-8").splitlines())}
    write_word_order(
        [spoken_words(t, get_language("ja")) for t in sorted(texts)], "ja", alone=30, clustered=10
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--multilingual", action="store_true")
    multilingual = parser.parse_args().multilingual
    interviews = read_learners(DATA / "nict-jle" / "train") + read_natives(DATA / "nict-jle" / "train")
    written, answers = read_written(Path(__file__).with_name("tuning.yaml")), exchanges(interviews, 12)
    random.Random(0).shuffle(answers)
    classes = write_lexicon("en")
    if multilingual:
        _japanese_word_order()
        ENCODERS.clear()  # English is now encoded like any other language
        answers, classes = answers[:_MULTILINGUAL_ANSWERS], classes | write_lexicon("ja")
    else:
        _english_word_order(interviews)
    fitted: Weights = {}
    _add(fitted, {"word_class": fit_word_classifier(classes)})
    _add(fitted, {"names_subject": fit_subject_classifier(answers, written)})
    _add(fitted, {"stock_phrase": fit_stock_classifier(answers, written)})
    by_fold = fit_fold_projections(answers)
    table = measure_examples(
        ExampleMaker(answers, written).examples(), by_fold, "ja" if multilingual else "en"
    )
    _add(fitted, by_fold[-1] | fit_topic_network(table))


if __name__ == "__main__":
    main()
