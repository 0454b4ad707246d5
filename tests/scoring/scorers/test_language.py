import json

import pytest

from speakscore.features.language.tokens import WEIGHTS
from speakscore.models.bundle import shipped_bundles
from speakscore.scoring.scorers import language
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from tests.support.measured import evenly, recognised
from tests.support.open_answers import BEGINNER, FLUENT, ONE_ERROR, language_features

TRAITS = ("grammar", "vocabulary", "language_level")


def scored(text, **measures):
    features = language_features(text)
    features.measures.update(measures)
    return language.score(ScorerInput(recognised(evenly(text)), features), shipped_bundles()["en"])


def test_the_bundle_has_the_coefficients_that_were_fitted_with_the_weights():
    fitted = json.loads((WEIGHTS / "traits.json").read_bytes())
    assert shipped_bundles()["en"].manifest.parameters["language"] == fitted


def test_the_scores_use_the_scale():
    fluent, beginner = scored(FLUENT).scores, scored(BEGINNER).scores
    assert fluent["grammar"].value > 8 and fluent["language_level"].value > 8
    assert all(beginner[trait].value < 4 and fluent[trait].value > 5 for trait in TRAITS)


def test_the_factors_add_up_to_the_score_and_name_their_words():
    output, words = scored(ONE_ERROR, error_rate=15.0), ONE_ERROR.split()
    for trait in TRAITS:
        explanation = output.explanations[trait]
        total = explanation.baseline + sum(factor.points for factor in explanation.factors)
        assert total == pytest.approx(output.scores[trait].value, abs=0.006)
        assert all(factor.usual[0] < factor.usual[1] and factor.unit for factor in explanation.factors)
    errors = output.explanations["grammar"].factors[0]
    assert errors.points < 0 and [words[index] for index in errors.words] == ["have"]
    assert [(words[note.first_word], note.kind) for note in output.grammar_notes] == [
        ("have", "verb agreement")
    ]


def test_the_interval_is_wider_for_a_short_answer():
    short, long = (scored(ONE_ERROR, own_words=count, different_words=55).scores for count in (20, 150))
    for trait in TRAITS:
        assert short[trait].high - short[trait].low > long[trait].high - long[trait].low > 1


def test_a_wild_measure_earns_no_more_than_the_most_that_training_saw():
    assert scored(BEGINNER, word_level=3.0).scores == scored(BEGINNER, word_level=4.0).scores


def test_a_few_words_get_no_score():
    assert scored("I like my town because it is quiet.") == ScorerOutput()
