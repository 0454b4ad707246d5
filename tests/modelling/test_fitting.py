from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import SVR

from speakscore.modelling.datasets.ratings import Ratings
from speakscore.modelling.training import estimators, folds, matrix
from speakscore.modelling.training.estimators import ESTIMATORS, TrainingSet
from speakscore.modelling.training.matrix import Matrix
from speakscore.modelling.training.plan import TrainingError, candidates
from speakscore.modelling.training.ridge import PENALTIES, StreamedRidge
from speakscore.models.bundle import open_bundle
from speakscore.scoring.scorers.base import ScorerInput
from speakscore.scoring.scorers.feature_based import scorer
from tests.support import rated


def training_set(count, width, seed=0):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, width))
    rows -= rows.mean(axis=0)
    target = rows[:, :3].sum(axis=1) + random.normal(size=count)
    return TrainingSet(rows, (5 + target / target.std())[:, None], np.ones(count), np.zeros(width), seed)


def overall(features, bundle):
    return scorer.score(ScorerInput(rated.recognition(), features), bundle).scores["overall"]


def with_ratings(example, **ratings):
    return replace(example, answer=replace(example.answer, ratings=ratings))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_each_estimator_learns_and_its_bundle_scores_new_speakers(estimator, tmp_path):
    bundle = open_bundle(rated.trained(rated.examples(100), estimator).write(tmp_path).folder)
    people = rated.population(60, seed=1)
    scores = [overall(person[2], bundle) for person in people]
    assert np.corrcoef([score.value for score in scores], [person[1] for person in people])[0, 1] > 0.65
    assert all(1 <= score.low <= score.value <= score.high <= 6 for score in scores)


def test_intervals_hold_nine_in_ten_and_scores_spread_like_ratings(tmp_path):
    bundle = rated.trained(rated.examples(600)).write(tmp_path)
    people = rated.population(600, seed=1)
    scores = [overall(person[2], bundle) for person in people]
    human = np.array([np.mean(person[3]) for person in people])
    held = [score.low <= mark <= score.high for score, mark in zip(scores, human, strict=True)]
    assert 0.86 <= np.mean(held) <= 0.94
    assert np.std([score.value for score in scores]) == pytest.approx(human.std(), rel=0.1)


def test_the_model_depends_on_the_seed_but_not_on_row_order_or_cores(tmp_path):
    examples = rated.examples(40)
    runs = {
        "first": rated.trained(examples, "bagging"),
        "same": rated.trained(examples[::-1], "bagging", threads=2),
        "other": rated.trained(examples, "bagging", seed=1),
    }
    versions = {name: run.write(tmp_path / name).manifest.version for name, run in runs.items()}
    assert versions["first"] == versions["same"] != versions["other"]


def test_knowing_a_speaker_earns_nothing_in_cross_validation():
    random, examples = np.random.default_rng(0), []
    for example in rated.examples(150)[::5]:
        copy = with_ratings(example, overall=Ratings(float(random.integers(1, 7))))
        examples += [replace(copy, recording=f"{copy.recording}-{number}") for number in range(5)]
    statistics = rated.trained(examples, "boosting").documents["evaluation"]["traits"]["overall"][
        "statistics"
    ]
    assert statistics["r"]["value"] < 0.4


def test_auto_chooses_for_each_trait_from_the_answers_rated_for_it():
    examples = []
    for number, example in enumerate(rated.examples(100)):
        extreme = {"extreme": Ratings(2.0 + 3 * (abs(example.measures["wpsec"] - 3) > 0.4))}
        examples.append(
            with_ratings(example, **example.answer.ratings, **(extreme if number % 5 < 4 else {}))
        )
    result = rated.trained(examples, "auto")
    chosen = {trait: choice.candidate.estimator for trait, choice in result.fitted.choices.items()}
    assert chosen["overall"] in ("monotonic", "regression", "ridge", "svr")
    assert chosen["extreme"] in ("tree", "bagging", "weighted-bagging", "boosting")
    assert [trait["answers"] for trait in result.documents["evaluation"]["traits"].values()] == [100, 80]


def test_only_ridge_competes_on_thousands_of_features():
    layout = {
        "mfc": [f"m{n}" for n in range(288)],
        "chen": ["wpsec"],
        "encoder": [f"e{n}" for n in range(999)],
    }
    tried = {(candidate.estimator, candidate.families) for candidate in candidates("auto", layout)}
    assert {("tree", ("chen",)), ("svr", ("mfc", "chen")), ("ridge", ("chen",))} < tried
    assert [name for name, families in tried if "encoder" in families] == ["ridge"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda examples: examples[:19], "at least 20"),
        (
            lambda examples: [replace(e, answer=replace(e.answer, speaker="one")) for e in examples],
            "25 from 1",
        ),
        (lambda examples: [with_ratings(each, overall=Ratings(3)) for each in examples], "nothing to learn"),
    ],
)
def test_too_little_to_learn_from_is_refused(change, cause):
    with pytest.raises(TrainingError, match=cause):
        rated.trained(change(rated.examples(25)))


@pytest.mark.parametrize("width", [10, 200])
def test_ridge_equals_scikit_learns(width):
    data = training_set(60, width)
    expected = Ridge(alpha=0.3 * width).fit(data.rows, data.targets[:, 0]).predict(data.rows)
    assert estimators.ridge(data)[0][0].predict(data.rows)[:, 0] == pytest.approx(expected, abs=1e-4)


def test_a_streamed_ridge_equals_scikit_learns_on_any_part_of_its_rows(monkeypatch):
    monkeypatch.setattr(matrix, "_BLOCK_VALUES", 70)
    examples, random = rated.examples(100), np.random.default_rng(0)
    features, everything = Matrix(examples, rated.layout(), np.arange(9)), np.ones(100, bool)
    features.weights = random.uniform(0.1, 1, 100)
    scaling = features.scaling(everything, np.arange(9))
    rows = features.rows(everything, scaling)
    assert rows.std(axis=0) == pytest.approx(1, abs=1e-4)
    targets = 5 + rows[:, :2] + random.normal(size=(100, 2))
    ridge = StreamedRidge(features, everything, scaling, targets)
    for chosen in (rows[:, 0] > 0, everything):
        for penalty, predictor in zip(PENALTIES, ridge.fit(chosen)[1], strict=True):
            expected = Ridge(alpha=penalty * 9).fit(
                rows[chosen], targets[chosen, 1], features.weights[chosen]
            )
            assert predictor.predict(rows)[:, 0] == pytest.approx(expected.predict(rows), abs=1e-4)


def test_training_gives_the_same_scores_with_a_streamed_ridge(monkeypatch):
    examples = [
        with_ratings(example, **example.answer.ratings, **({"part": Ratings(n % 3 + 1)} if n % 4 < 3 else {}))
        for n, example in enumerate(rated.examples(300))
    ]
    dense = rated.trained(examples, "ridge").fitted
    for limit in ("_LARGE_WIDTH", "_LARGE_VALUES"):
        monkeypatch.setattr(folds, limit, 0)
    streamed = rated.trained(examples, "ridge").fitted
    assert streamed.choices["overall"].out_of_fold == pytest.approx(
        dense.choices["overall"].out_of_fold, abs=0.05
    )
    assert np.isnan(streamed.choices["part"].out_of_fold).sum() == 75
    weights = [fitted.model.traits["overall"].predictor.weights for fitted in (streamed, dense)]
    assert weights[0] == pytest.approx(weights[1], abs=1e-4)


def test_a_feature_that_is_missing_from_a_whole_block_is_scaled_by_the_others(monkeypatch):
    monkeypatch.setattr(matrix, "_BLOCK_VALUES", 90)
    examples = rated.examples(40)
    for example in examples[:10] + examples[20:30]:
        example.inputs.rows[0, 1] = np.nan
    values = [example.inputs.rows[0, 1] for example in examples]
    scaling = Matrix(examples, rated.layout(), np.arange(9)).scaling(np.ones(40, bool), np.arange(9))
    assert (scaling.centre[1], scaling.spread[1]) == pytest.approx((np.nanmean(values), np.nanstd(values)))


def test_trees_on_binned_features_find_a_threshold_in_a_large_set():
    data = training_set(4000, 2)
    target = (data.rows[:, 0] > 0.3) * 1.0
    assert len(np.unique(data.binned_rows[:, 0])) <= 256
    assert (estimators.single_tree(data, target).predict(data.rows)[:, 0] == target).mean() > 0.995


def test_svr_is_close_to_libsvms_with_svm_lights_defaults():
    data = training_set(200, 30)
    exact = SVR(kernel="linear", C=1 / (data.rows**2).sum(axis=1).mean()).fit(data.rows, data.targets[:, 0])
    ours = estimators.linear_svr(data, data.targets[:, 0]).predict(data.rows)[:, 0]
    assert ours == pytest.approx(exact.predict(data.rows), abs=0.08)


def test_bagging_has_twenty_trees_of_five_features_and_gives_a_raters_score():
    data = training_set(400, 11)
    target = np.rint(data.targets[:, 0])
    vote = estimators.bagging(data, target)
    assert len(vote.roots) == 20
    assert all(len(set(part[part >= 0])) <= 5 for part in np.split(vote.feature, vote.roots[1:]))
    assert set(vote.predict(data.rows)[:, 0]) <= set(target)
    assert (vote.predict(data.rows) != estimators.weighted_bagging(data, target).predict(data.rows)).any()


def test_a_tree_is_pruned_to_what_the_data_supports():
    data = training_set(400, 11)
    noise = np.random.default_rng(1).integers(0, 2, 400).astype(float)
    assert len(estimators.single_tree(data, noise).feature) == 1
    assert len(estimators.single_tree(data, (data.rows[:, 0] > 0) * 1.0).feature) == 3


def test_monotonic_regression_never_counts_a_measure_against_its_direction():
    data = replace(training_set(200, 3), directions=np.array([1, -1, 0]))
    weights = estimators.monotonic_regression(data, data.targets[:, 0] - 2 * data.rows[:, 2]).weights[:, 0]
    assert np.sign(weights).tolist() == [1, 0, -1]
