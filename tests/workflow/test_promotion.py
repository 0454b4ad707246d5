import json

from speakscore.cli.views.evaluation import print_evaluation
from speakscore.models.bundle import shipped_bundles
from tests.support.banks import ok
from tests.support.stored import add_bundle


def test_training_and_promotion_name_each_threshold_that_was_missed(api, store, tmp_path, capsys):
    evaluation = shipped_bundles()["en-classic"].document("evaluation")
    missed = json.dumps(evaluation["traits"]).count('"passed": false') - sum(
        not trait["passed"] for trait in evaluation["traits"].values()
    )
    warnings = ok(api.post("/v1/models/en-classic/promote"))["warnings"]
    assert len(warnings) == missed > 0
    assert all(", and should be " in warning for warning in warnings)
    print_evaluation(evaluation, as_json=False, in_full=False)
    assert "\n  ".join(warnings) in capsys.readouterr().out

    assert ok(api.post("/v1/models/en/promote"))["warnings"] == []
    assert "unknown" in ok(api.post(f"/v1/models/{add_bundle(store, tmp_path)}/promote"))["warnings"][0]
