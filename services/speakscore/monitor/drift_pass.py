"""Drift in one tenant's latest answers, by model and by item."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from speakscore.db.columns import now
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.monitor.drift import bundled_reference, compare
from speakscore.monitoring import baselines, observations
from speakscore.monitoring.findings import (
    RECORDING_MEASURES,
    DriftFindings,
    DriftReport,
    ItemDrift,
    ModelDrift,
)
from speakscore.monitoring.reference import SCORE_PREFIX, Observation, Reference, shortage
from speakscore.responses.store import Store
from speakscore.responses.tables import responses
from speakscore.settings.monitor import MonitorSettings

MAX_MODELS = 5
MAX_ITEMS = 20
ITEM_WINDOW = 200
_ITEM_FEATURES_KEPT = 5
_URGENCY = {"drift": 2, "ok": 1, "insufficient_data": 0}


def find_drift(store: Store, tenant: str, settings: MonitorSettings) -> DriftFindings:
    checked_at = now()
    start = checked_at - timedelta(days=settings.drift_days)
    with store.read() as conn:
        active = _recently_used(conn, tenant, start)
    models = [_model_drift(store, tenant, bundle, start, settings.drift_window) for bundle in active]
    nothing = DriftReport(status="insufficient_data", detail=shortage([]) or "")
    first = max(models, default=nothing, key=lambda report: (_URGENCY[report.status], report.answers))
    summary = {name: getattr(first, name) for name in DriftReport.model_fields}
    return DriftFindings(**summary, checked_at=checked_at, models=models)


def _recently_used(conn: Connection, tenant: str, start: datetime) -> list[StoredBundle]:
    newest = select(responses.c.created_at).order_by(responses.c.created_at.desc()).limit(1)
    used = [
        (moment, bundle)
        for bundle in bundles.listing(conn, tenant)
        if (moment := conn.scalar(newest.where(observations.assessed_by(tenant, bundle.id, start))))
    ]
    return [bundle for _, bundle in sorted(used, key=lambda pair: pair[0], reverse=True)[:MAX_MODELS]]


def _model_drift(store: Store, tenant: str, bundle: StoredBundle, start: datetime, window: int) -> ModelDrift:
    with store.read() as conn:
        baseline = baselines.get(conn, tenant, bundle.id)
        # A baseline is never compared with a part of itself.
        scope = observations.assessed_by(
            tenant, bundle.id, max(start, baseline.period.end) if baseline else start
        )
        answers = observations.latest(conn, scope, window)
        by_item = observations.by_item(conn, scope, MAX_ITEMS, ITEM_WINDOW)
    reference = baseline.reference if baseline else bundled_reference(bundles.load(store, bundle.id))
    # One item's wording sets its other measures apart from a mixed reference without anything being wrong.
    general = [*RECORDING_MEASURES, *(SCORE_PREFIX + trait for trait in bundle.manifest.traits)]
    items = []
    for item, item_answers in by_item.items():
        pinned = baseline.items.get(item) if baseline else None
        items.append(
            _item_drift(item, item_answers, pinned or reference, None if pinned else general, len(by_item))
        )
    return ModelDrift(
        **dict(compare(reference, answers, newest_first=True)),
        model=bundle.manifest.name,
        version=bundle.manifest.version,
        baseline=baseline.period if baseline else None,
        items=items,
    )


def _item_drift(
    item: str, answers: list[Observation], reference: Reference, only: list[str] | None, items: int
) -> ItemDrift:
    report = compare(reference, answers, only, chance_share=1 / items)
    features = [
        feature.model_copy(update={"histogram": None}) for feature in report.features[:_ITEM_FEATURES_KEPT]
    ]
    return ItemDrift.model_validate(dict(report, features=features, item_id=item))
