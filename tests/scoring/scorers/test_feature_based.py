from dataclasses import replace

import numpy as np
import pytest

from speakscore.models.bundle import write_bundle
from speakscore.models.measures import MEASURES
from speakscore.records import FeatureTable
from speakscore.scoring.explanation import explain
from speakscore.scoring.scorers.base import ScorerInput
from speakscore.scoring.scorers.registry import run_scorers
from tests.support import rated
from tests.support.rated import features, recognition


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return rated.trained(rated.examples(200)).write(tmp_path_factory.mktemp("answer"))


@pytest.fixture(scope="module")
def span_bundle(tmp_path_factory):
    return rated.trained(rated.examples(200), unit="span").write(tmp_path_factory.mktemp("span"))


def score(measured, bundle, recognised):
    output = run_scorers(ScorerInput(recognised, measured), bundle)
    return output.scores, explain(output.scores, output.explanations), output.flags


def overall(measured, bundle, recognised):
    return score(measured, bundle, recognised)[0]["overall"].value


def test_the_explanation_names_what_raised_and_lowered_the_score(bundle):
    _, explanation, flags = score(features(0, wpsec=4, l6=-11), bundle, recognition())
    assert (explanation.raised[0], explanation.lowered[0]) == (MEASURES["wpsec"].label, MEASURES["l6"].label)
    assert not flags


@pytest.mark.parametrize("estimator", ["monotonic", "boosting"])
def test_the_factors_add_up_to_the_score_and_show_each_measure_beside_its_usual_range(tmp_path, estimator):
    trained = rated.trained(rated.examples(200), estimator, "span").write(tmp_path)
    scores, explanation, _ = score(features(0.5, spans=2, wpsec=2), trained, recognition(2, break_s=2))
    overall = explanation.traits["overall"]
    total = overall.baseline + sum(factor.points for factor in overall.factors)
    assert total == pytest.approx(scores["overall"].value, abs=0.06)
    factors = {factor.label: factor for factor in overall.factors}
    speed = factors[MEASURES["wpsec"].label]
    assert (speed.value, speed.points < 0, speed.value < speed.usual[0] < speed.usual[1]) == (2, True, True)
    assert factors["long pauses between sentences"].times == [(4.5, 5.0)]


def test_a_vote_is_explained_too(tmp_path):
    voting = rated.trained(rated.examples(200), "bagging").write(tmp_path)
    assert score(features(2), voting, recognition())[1].raised
    assert score(features(-2), voting, recognition())[1].lowered


def test_an_answer_far_from_the_training_data_is_flagged_and_stays_on_the_scale(bundle):
    scores, _, (flag,) = score(features(0, wpsec=400), bundle, recognition())
    assert flag.code == "unfamiliar"
    assert MEASURES["wpsec"].label in flag.detail
    assert scores["overall"].value < 6


def test_a_model_of_whole_answers_flags_a_length_that_it_never_saw(bundle):
    (flag,) = score(features(0, word_count=90), bundle, recognition())[2]
    assert MEASURES["word_count"].label in flag.detail


def test_ordinary_answers_are_seldom_flagged(bundle):
    assert (
        sum(bool(score(person[2], bundle, recognition())[2]) for person in rated.population(200, seed=1)) <= 4
    )


def test_an_answer_sent_without_its_keywords_is_flagged_and_not_marked_down(bundle):
    without = features(0, keyword_coverage=0)
    del without.measures["keyword_coverage"]
    scores, _, (flag,) = score(without, bundle, recognition())
    assert flag.code == "missing_measures"
    assert scores["overall"].value == pytest.approx(overall(features(0), bundle, recognition()), abs=0.03)


def test_a_span_that_could_not_be_aligned_is_not_taken_for_perfect(span_bundle):
    usual = overall(features(0), span_bundle, recognition())
    assert overall(features(0, l6=0), span_bundle, recognition()) == pytest.approx(usual, abs=0.05)


def test_spans_score_alike_at_any_length_and_long_breaks_count_against_them(span_bundle):
    short = overall(features(1), span_bundle, recognition())
    scores, _, flags = score(features(1, spans=12), span_bundle, recognition(12))
    assert (scores["overall"].value, flags) == (short, [])
    halting, explanation, _ = score(features(1, spans=12), span_bundle, recognition(12, break_s=3))
    assert halting["overall"].value < short - 0.5
    assert explanation.lowered[0] == "long pauses between sentences"
    assert "voa" not in span_bundle.manifest.recipe.families


def test_long_answers_may_have_a_calibration_of_their_own(span_bundle, tmp_path):
    arrays = span_bundle.arrays | {"overall.long_calibration": np.array([0.5, 3.0])}
    calibrated = write_bundle(
        tmp_path, span_bundle.manifest, arrays, {"features": span_bundle.document("features")}, ""
    )
    plain = overall(features(0), span_bundle, recognition())
    short, between, long = (overall(features(0, spans=n), calibrated, recognition(n)) for n in (1, 2, 3))
    assert (short, long) == pytest.approx((plain, 0.5 * plain + 3), abs=0.011)
    assert short < between < long


def test_a_family_may_gain_features_in_a_later_release(bundle):
    measured = features(1)
    ros = measured.families["ros"]
    grown = FeatureTable(("new", *ros.names), ros.values[:, [1, 0, 1]])
    later = replace(measured, families=measured.families | {"ros": grown})
    assert overall(later, bundle, recognition()) == overall(measured, bundle, recognition())
