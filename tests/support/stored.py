"""Builders for stored answers and bundles, for tests that need no speech model."""

import io
import wave
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
from sqlalchemy import MetaData

from speakscore.db.columns import metadata
from speakscore.models import archives, rollout
from speakscore.models import queries as bundles
from speakscore.models.bundle import Manifest, write_bundle
from speakscore.records import FEATURE_VERSIONS, Features, FeatureTable, Recipe, Recognition, pack
from speakscore.responses import jobs
from speakscore.responses import queries as responses
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.result import Assessment, AudioFacts, Reason, Result, Score, Transcript
from speakscore.runtime.bundle_check import check_bundle
from speakscore.scoring.scorers.feature_based.model import FeatureBasedModel, TraitModel
from speakscore.scoring.scorers.predictors import linear
from speakscore.workflow import intake, results
from tests.support.paths import ROOT

FEATURES = Features({"wpsec": 2.5}, {"chen": FeatureTable(("wpsec", "silmean"), np.array([[2.5, 0.25]]))})


def every_table() -> MetaData:
    for path in (ROOT / "shared" / "speakscore").glob("*/tables.py"):
        import_module(f"speakscore.{path.parent.name}.tables")
    return metadata


def schema_differences(store: Store) -> list:
    """Between the database and the tables that the code uses."""
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    with store.read() as conn:
        return compare_metadata(MigrationContext.configure(conn), every_table())


def wav(seed: int = 0, seconds: float = 0.1) -> bytes:
    """Faint noise, which differs with the seed."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(seed).integers(-9, 9, int(16_000 * seconds), "<i2").tobytes())
    return buffer.getvalue()


def submit(store: Store, tenant: str = "default", audio: bytes | None = None, **fields) -> str:
    return intake.submit(store, Submission(tenant, audio or wav(), **fields)).id


def result_of(store: Store, response_id: str, tenant: str = "default") -> Result:
    with store.read() as conn:
        return responses.result(conn, tenant, response_id)


def scored(overall: float = 7.0, said: str = "a constructed answer", **fields) -> Assessment:
    return Assessment(
        **{"status": "scored", "language": "en", "audio": AudioFacts(duration_s=4.0)} | fields,
        scores={"overall": Score(value=overall, low=overall - 1, high=overall + 1, scale=(0, 10))},
        transcript=Transcript(text=said, words=[]),
    )


def unscorable(kind: str = "no_attempt", code: str = "no_speech", **fields) -> Assessment:
    reason = Reason(kind=kind, code=code, detail="Constructed.")
    return Assessment(**{"status": "unscorable", "language": "en"} | fields, reason=reason)


def failed() -> Assessment:
    return unscorable("technical", "worker_died", status="failed")


def finish(store: Store, assessment: Assessment | None = None, features: Features = FEATURES) -> str:
    """End the next job with this assessment, as the stages would, and return the answer's id."""
    assessment = assessment or scored()
    with store.write() as conn:
        lease = jobs.claim(conn, jobs.due_queues(conn)[0], 60)
        if assessment.model is None and lease.job.bundle_id:
            model = bundles.by_id(conn, lease.job.bundle_id).model_name
            assessment = assessment.model_copy(update={"model": model})
        results.finish(conn, lease, assessment, {"asr": pack(Recognition()), "features": pack(features)})
    return lease.job.response_id


def make_bundle(folder: Path, name: str = "own", weight: float = 1.0, **fields) -> Path:
    """A bundle that gives every answer its weight as the score. Its version follows the weight."""
    fields = {"language": "en", "construct": "delivery", "traits": {"overall": (0, 10)}} | fields
    recipe = fields.pop("recipe", Recipe(feature_version=FEATURE_VERSIONS[-1]))
    known = {"expected_measures": [], "familiar_ranges": {}, "familiar_distance": 9}
    manifest = Manifest(
        name=name,
        recipe=replace(recipe, families=(*recipe.families, "voa")),
        scorers=["feature_based"],
        parameters={"feature_based": known},
        **fields,
    )
    constant = TraitModel(linear(np.zeros(1), weight), np.array([0]), np.array([1.0, 0, 0]), np.ones((1, 3)))
    model = FeatureBasedModel(np.zeros(1), np.ones(1), dict.fromkeys(manifest.traits, constant))
    arrays = model.arrays() | {"weight": np.array([weight])}
    documents = {"features": {"voa": ["voa"]}, "reference": {"strata": {}}}
    return write_bundle(folder / f"{name}-{weight}", manifest, arrays, documents, "").folder


def add_bundle(store: Store, folder: Path, role: str | None = None, tenant: str = "default", **fields) -> str:
    """Returns NAME@VERSION."""
    reference = bundles.add(
        store, tenant, archives.archive(make_bundle(folder, **fields)), check_bundle
    ).reference
    if role:
        with store.write() as conn:
            rollout.deploy(conn, tenant, reference, role)
    return reference
