import pytest

from speakscore.models.bundle import FORMAT_VERSION, open_bundle
from speakscore.monitoring.reference import Reference
from tests.scoring.kept_bundles.make import FOLDER, UNITS, scores


@pytest.mark.parametrize("estimator", UNITS)
@pytest.mark.parametrize("format_version", range(1, FORMAT_VERSION + 1))
def test_a_bundle_of_every_format_opens_and_scores_as_it_did(format_version, estimator):
    bundle = open_bundle(FOLDER / f"{format_version}-{estimator}")
    assert scores(bundle) == pytest.approx(bundle.document("scores"), abs=0.011)
    assert Reference.model_validate(bundle.document("reference")).strata["any"].answers == 60
