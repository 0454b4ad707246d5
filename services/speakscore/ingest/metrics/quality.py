"""Drift and agreement metrics. Labels that name tenants, models, items or groups need an API key."""

from collections import defaultdict
from collections.abc import Iterator

from prometheus_client import Metric
from sqlalchemy import Connection

from speakscore.ingest.metrics.families import gauge, histogram
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.counters import SCORE_BUCKETS, Labels, Totals
from speakscore.monitoring.findings import AgreementFindings, DriftFindings
from speakscore.workflow import review

MAX_FEATURES = 10
_STATISTICS = (
    "exact",
    "adjacent",
    "qwk",
    "r",
    "smd",
    "human_exact",
    "human_adjacent",
    "human_qwk",
    "human_r",
)
_MODEL = ("tenant", "model", "version")
_TRAIT = (*_MODEL, "role", "trait")
_GAUGES: dict[str, tuple[str, Labels]] = {
    "drift_detected": ("Whether recent answers have drifted; absent with too few of them.", _MODEL),
    "drift_window_answers": ("Answers in the drift window.", _MODEL),
    "drift_threshold_ratio": (
        "A feature's move over its threshold: drift beyond 1 or -1.",
        (*_MODEL, "feature"),
    ),
    "drift_score_shift_points": ("Mean score less the reference's.", (*_MODEL, "trait")),
    "item_drift_detected": ("Whether one item's recent answers have drifted.", (*_MODEL, "item")),
    "agreement_failing": ("Whether a live model is clearly below the usual thresholds.", _TRAIT),
    "agreement_answers": ("Rated answers behind the agreement figures.", _TRAIT),
    "agreement_statistic": ("Agreement with raters, and between them.", (*_TRAIT, "statistic")),
    "agreement_group_smd": ("Standardised mean difference within a group.", (*_TRAIT, "group")),
    "review_queue_answers": ("Answers that wait for a rater.", ("tenant", "why")),
}

MetricSample = tuple[str, Labels, float | None]


def _drift(tenant: str, findings: DriftFindings) -> Iterator[MetricSample]:
    for report in findings.models:
        key = (tenant, report.model, report.version)
        yield "drift_window_answers", key, report.answers
        if report.status != "insufficient_data":
            yield "drift_detected", key, report.status == "drift"
        for feature in report.features[:MAX_FEATURES]:
            yield "drift_threshold_ratio", (*key, feature.name), feature.effect_size / feature.threshold
        for trait, shift in report.score_shift.items():
            yield "drift_score_shift_points", (*key, trait), shift
        for item in report.items:
            if item.status != "insufficient_data":
                yield "item_drift_detected", (*key, item.item_id), item.status == "drift"


def _agreement(tenant: str, findings: AgreementFindings) -> Iterator[MetricSample]:
    for agreement in findings.traits:
        key = (tenant, agreement.model or "", agreement.version or "", agreement.role, agreement.trait)
        yield "agreement_answers", key, agreement.answers
        if agreement.role == "live" and agreement.status != "insufficient_data":
            yield "agreement_failing", key, agreement.status == "failing"
        for name in _STATISTICS:
            yield "agreement_statistic", (*key, name), agreement.statistics[name].value
        for group in agreement.groups:
            yield "agreement_group_smd", (*key, group.group), group.smd.value


def _findings(conn: Connection, tenants: list[str]) -> dict[str, dict[Labels, float | None]]:
    values: dict[str, dict[Labels, float | None]] = defaultdict(dict)
    for tenant in tenants:
        drift, agreement = monitoring.drift(conn, tenant), monitoring.agreement(conn, tenant)
        for name, key, value in (*_drift(tenant, drift), *_agreement(tenant, agreement)):
            values[name][key] = value
    return values


def anonymous(conn: Connection, tenants: list[str]) -> Iterator[Metric]:
    """Yield only whether anything is wrong for any tenant, so that the alerts also work without a key."""
    values = _findings(conn, tenants)
    for name in ("drift_detected", "agreement_failing"):
        yield gauge(name, _GAUGES[name][0], (), {(): any(values[name].values())})


def by_tenant(conn: Connection, tenants: list[str], totals: Totals) -> Iterator[Metric]:
    values = _findings(conn, tenants)
    for tenant in tenants:
        for why, count in review.counts(conn, tenant).items():
            values["review_queue_answers"][tenant, why] = count
    for name, (help_text, labels) in _GAUGES.items():
        yield gauge(name, help_text, labels, values[name])
    visible = set(tenants)
    scores = [
        ((owner, *key), value) for owner, key, value in totals.get("score_ratio", []) if owner in visible
    ]
    help_text = "Scores, as a share of their scale."
    yield histogram("score_ratio", help_text, ("tenant", "model", "trait"), scores, (), SCORE_BUCKETS)
