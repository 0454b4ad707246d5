"""Whether scoring is still right. Tenants, models, items, groups and scores are named only to a key."""

from collections import defaultdict
from collections.abc import Iterator

from prometheus_client import Metric
from sqlalchemy import Connection

from speakscore.ingest.metrics.families import gauge, histogram
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.counters import SCORE_BUCKETS, Labels, Totals
from speakscore.monitoring.findings import AgreementFindings, DriftFindings
from speakscore.ratings import review
from speakscore.settings.monitor import monitor_settings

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

Reading = tuple[str, Labels, float | None]


def _drift(tenant: str, findings: DriftFindings) -> Iterator[Reading]:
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


def _agreement(tenant: str, findings: AgreementFindings) -> Iterator[Reading]:
    for each in findings.traits:
        key = (tenant, each.model or "", each.version or "", each.role, each.trait)
        yield "agreement_answers", key, each.answers
        if each.role == "live" and each.status != "insufficient_data":
            yield "agreement_failing", key, each.status == "failing"
        for name in _STATISTICS:
            yield "agreement_statistic", (*key, name), each.statistics[name].value
        for group in each.groups:
            yield "agreement_group_smd", (*key, group.group), group.smd.value


def _findings(conn: Connection, tenants: list[str]) -> dict[str, dict[Labels, float | None]]:
    values: dict[str, dict[Labels, float | None]] = defaultdict(dict)
    for tenant in tenants:
        drift, agreement = monitoring.drift(conn, tenant), monitoring.agreement(conn, tenant)
        for name, key, value in (*_drift(tenant, drift), *_agreement(tenant, agreement)):
            values[name][key] = value
    return values


def unnamed(conn: Connection, tenants: list[str]) -> Iterator[Metric]:
    """Only whether anything is wrong anywhere, so that the alerts work without a key too."""
    values = _findings(conn, tenants)
    for name in ("drift_detected", "agreement_failing"):
        yield gauge(name, _GAUGES[name][0], (), {(): any(values[name].values())})


def named(conn: Connection, tenants: list[str], totals: Totals) -> Iterator[Metric]:
    values = _findings(conn, tenants)
    for tenant in tenants:
        for why, count in review.counts(conn, tenant, monitor_settings().audit_rate).items():
            values["review_queue_answers"][tenant, why] = count
    for name, (meaning, labels) in _GAUGES.items():
        yield gauge(name, meaning, labels, values[name])
    visible = set(tenants)
    scores = [
        ((owner, *key), value) for owner, key, value in totals.get("score_ratio", []) if owner in visible
    ]
    meaning = "Scores, as a share of their scale."
    yield histogram("score_ratio", meaning, ("tenant", "model", "trait"), scores, (), SCORE_BUCKETS)
