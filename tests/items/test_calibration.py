import numpy as np
import pytest
from sqlalchemy import insert
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.db.columns import now
from speakscore.items.calibration import calibrate
from speakscore.items.irt import Parameters, ParameterTable
from speakscore.sittings.bank_calibration import calibrate_bank
from speakscore.sittings.simulation import draw_categories, draw_items
from speakscore.sittings.tables import sitting_turns, sittings
from tests.support.banks import BLANK, Taker, ok, put_items
from tests.support.service import client_for
from tests.support.stored import finish, scored, submit


def answers_to(items: list[Parameters], abilities: np.ndarray, random: np.random.Generator) -> np.ndarray:
    table = ParameterTable.of(items)
    return np.array([draw_categories(table, ability, random) for ability in abilities])


def threshold_errors(true: list[Parameters], found: list[Parameters]) -> np.ndarray:
    return np.concatenate([np.subtract(b.thresholds, a.thresholds) for a, b in zip(true, found, strict=True)])


def test_anchors_put_new_items_on_their_scale_although_the_group_is_abler():
    random = np.random.default_rng(1)
    items = draw_items(8, random, categories=3) + draw_items(2, random)
    answers = answers_to(items, random.normal(0.8, 1, 1500), random)
    answers[random.random(answers.shape) < 0.2] = -1
    fit = calibrate(answers, [len(item.thresholds) + 1 for item in items], dict(enumerate(items[:5])))
    assert fit.parameters[:5] == items[:5]
    assert fit.group_mean == pytest.approx(0.8, abs=0.1)
    assert np.sqrt(np.mean(threshold_errors(items[5:], fit.parameters[5:]) ** 2)) < 0.15
    assert [item.discrimination for item in fit.parameters] == pytest.approx(
        [item.discrimination for item in items], rel=0.25
    )


def test_a_category_that_nobody_reached_leaves_finite_thresholds_in_order():
    random = np.random.default_rng(2)
    answers = answers_to(draw_items(4, random), random.normal(size=100), random)
    answers[:, 0] *= 2
    answers[:, 1] = 1
    for item in calibrate(answers, [4, 2, 2, 2]).parameters:
        assert np.all(np.diff(item.thresholds) > 0)
        assert np.all(np.abs(item.thresholds) <= 7)


def store_tests(store, answers: np.ndarray, versions: list[int]) -> None:
    common = {"tenant": "default", "form_id": "form", "form_version": 1, "metadata": {}, "revision": 0}
    common |= {"created_at": now(), "expires_at": now()}
    turns = [
        {"tenant": "default", "sitting_id": str(row), "number": column, "shown_at": now(), "showings": 1}
        | {"item_id": f"b{column}", "item_version": versions[column]}
        | {"verdict": {"state": "scored", "category": int(category)}}
        for (row, column), category in np.ndenumerate(answers)
    ]
    with store.write() as conn:
        conn.execute(
            insert(sittings), [common | {"id": str(n), "token_digest": str(n)} for n in range(len(answers))]
        )
        conn.execute(insert(sitting_turns), turns)


def test_the_command_recovers_parameters_from_stored_tests(api, store):
    def run(*options: str):
        env = {"SPEAKSCORE_DATA_DIR": str(store.settings.data_dir)}
        return CliRunner().invoke(app, ["items", "calibrate", *options], env=env)

    def bank() -> list[dict]:
        return ok(api.get("/v1/items"))["items"]

    put_items(api, {f"b{index}": BLANK for index in range(6)})
    assert "nothing to calibrate" in str(run().exception)
    true = [Parameters(1.5, (difficulty,)) for difficulty in (-1.2, -0.6, 0, 0.6, 1.2, 0)]
    random = np.random.default_rng(3)
    store_tests(store, answers_to(true, random.normal(size=800), random), [1] * 6)
    # Other parameters leave an item's answers valid. Other content does not.
    put_items(api, {"b0": BLANK | {"thresholds": [2]}, "b5": BLANK | {"accepted": ["Sunday"]}})

    assert "0 items have a new version" in run("--dry-run").output
    assert "5 items have a new version" in run().output
    assert [item["calibrated"] for item in bank()] == [True] * 5 + [False]
    stored = [Parameters(item["discrimination"], item["thresholds"]) for item in bank()[:5]]
    assert np.abs(threshold_errors(true[:5], stored)).max() < 0.25
    assert "nothing to calibrate" in str(run().exception)


def test_a_candidate_is_one_test_or_else_one_speaker(any_store):
    api = client_for(any_store)
    put_items(api, dict.fromkeys("abc", BLANK))
    taker = Taker.start(api, any_store, {"mode": "fixed", "items": list("abc")}, speaker="ann")
    taker.answer(*[scored(said="Saturday")] * 3)
    for speaker, item_id in [("ann", "a"), ("ann", "a"), ("ann", "b"), (None, "b"), (None, "c"), ("bo", "c")]:
        submit(any_store, item_id=item_id, speaker=speaker, metadata={"note": "\0"})
        finish(any_store, scored(said="Sunday"))
    calibration = calibrate_bank(any_store, "default", "en", min_answers=1)
    assert (calibration.candidates, [finding.answers for finding in calibration.findings]) == (2, [2, 2, 1])
