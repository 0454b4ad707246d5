"""Agreement between the machine and one tenant's raters, on the answers that were rated last."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import fmean
from typing import Any, Literal

from sqlalchemy import Connection, Row, select

from speakscore.db.columns import now
from speakscore.models import queries as bundles
from speakscore.models import rollout
from speakscore.models.queries import StoredBundle
from speakscore.monitoring.findings import (
    AgreementFindings,
    AgreementStatus,
    Cell,
    Figure,
    GroupAgreement,
    TraitAgreement,
)
from speakscore.monitoring.observations import RESULT_TEXT, observe
from speakscore.ratings.agreement import (
    GROUP_THRESHOLDS,
    THRESHOLDS,
    Agreement,
    independent_ratings,
    measure_agreement,
    rounded,
)
from speakscore.ratings.tables import ratings
from speakscore.responses.store import Store
from speakscore.responses.tables import responses, revisions, shadow_scores
from speakscore.settings.monitor import MonitorSettings

MIN_ANSWERS = 30
MAX_MODELS = 5
MAX_GROUPS = 20
MAX_HUMAN_TRAITS = 10
_RESAMPLES = 200

Role = Literal["live", "shadow", "other"]
_ROLES: tuple[Role, ...] = ("live", "shadow", "other")


@dataclass(frozen=True)
class _Answer:
    speaker: str | None
    group: str | None
    chosen_by_flag: bool
    marks: list[Row[Any]] = field(default_factory=list)
    scores: dict[int, dict[str, float]] = field(default_factory=dict)  # by bundle, then by trait


@dataclass(frozen=True)
class _Pair:
    answer: _Answer
    machine: float
    marks: list[Row[Any]]

    @property
    def human(self) -> float:
        return next(
            (mark.value for mark in self.marks if mark.final), fmean(mark.value for mark in self.marks)
        )

    @property
    def independent(self) -> list[float]:
        return independent_ratings((mark.value, mark.final) for mark in self.marks)


def find_agreement(store: Store, tenant: str, settings: MonitorSettings) -> AgreementFindings:
    with store.read() as conn:
        answers = _rated(conn, tenant, settings)
        used = Counter(bundle_id for answer in answers for bundle_id in answer.scores)
        stored = [bundles.by_id(conn, bundle_id) for bundle_id, _ in used.most_common()]
        roles: dict[int, Role] = {
            bundle.id: rollout.describe(conn, tenant, bundle).role or "other" for bundle in stored
        }
    stored = sorted(stored, key=lambda bundle: _ROLES.index(roles[bundle.id]))[:MAX_MODELS]
    traits = [
        _trait_agreement(pairs, trait, bundle, roles[bundle.id])
        for bundle in stored
        for trait in bundle.manifest.traits
        if (pairs := _pairs(answers, trait, bundle))
    ]
    scored = {agreement.trait for agreement in traits}
    unscored = Counter(mark.trait for answer in answers for mark in answer.marks if mark.trait not in scored)
    for trait, _ in unscored.most_common(MAX_HUMAN_TRAITS):
        traits.append(_trait_agreement(_pairs(answers, trait, None), trait, None, "other"))
    return AgreementFindings(checked_at=now(), traits=traits)


def _latest_rated(conn: Connection, tenant: str, settings: MonitorSettings) -> list[str]:
    """List the most recently rated answers, reading more ratings each time until the window is full."""
    recent = ratings.c.created_at > now() - timedelta(days=settings.agreement_days)
    newest = select(ratings.c.response_id).where(ratings.c.tenant == tenant, recent)
    limit = 8 * settings.agreement_window
    while True:
        rows = conn.scalars(newest.order_by(ratings.c.created_at.desc()).limit(limit)).all()
        ids = list(dict.fromkeys(rows))
        if len(ids) >= settings.agreement_window or len(rows) < limit:
            return ids[: settings.agreement_window]
        limit *= 4


def _rated(conn: Connection, tenant: str, settings: MonitorSettings) -> list[_Answer]:
    ids = _latest_rated(conn, tenant, settings)
    answers: dict[str, _Answer] = {}
    marks = select(ratings, responses.c.speaker, responses.c.group, responses.c.lottery).join(responses)
    marks = marks.where(ratings.c.response_id.in_(ids)).order_by(ratings.c.response_id, ratings.c.rater)
    for mark in conn.execute(marks):
        # A flagged answer that the audit drew would have been rated anyway, and belongs in a fair sample.
        chosen = mark.flagged and mark.lottery > settings.audit_rate
        answers.setdefault(mark.response_id, _Answer(mark.speaker, mark.group, chosen)).marks.append(mark)
    shadows = select(shadow_scores).where(shadow_scores.c.response_id.in_(answers))
    for row in conn.execute(shadows):
        answers[row.response_id].scores[row.bundle_id] = row.scores
    results = select(revisions.c.response_id, revisions.c.bundle_id, RESULT_TEXT).order_by(
        revisions.c.revision
    )
    by_machine = (revisions.c.cause != "rating") & revisions.c.bundle_id.is_not(None)
    for row in conn.execute(results.where(revisions.c.response_id.in_(answers), by_machine)):
        answers[row.response_id].scores[row.bundle_id] = dict(observe(row.result).scores)
    return list(answers.values())


def _pairs(answers: list[_Answer], trait: str, bundle: StoredBundle | None) -> list[_Pair]:
    """Pair machine scores with a trait's ratings, leaving out ratings on another scale than the model's."""
    pairs = []
    for answer in answers:
        marks = [mark for mark in answer.marks if mark.trait == trait]
        machine: float | None = math.nan
        if bundle:
            machine = answer.scores.get(bundle.id, {}).get(trait)
            scales = (bundle.manifest.traits[trait], (None, None))
            marks = [mark for mark in marks if (mark.scale_low, mark.scale_high) in scales]
        if marks and machine is not None:
            pairs.append(_Pair(answer, machine, marks))
    return pairs


def _measure(pairs: list[_Pair], groups: list[str], resamples: int) -> Agreement:
    return measure_agreement(
        [pair.machine for pair in pairs],
        [pair.human for pair in pairs],
        ratings=[pair.independent for pair in pairs],
        speakers=[pair.answer.speaker for pair in pairs],
        groups={name: [pair.answer.group == name for pair in pairs] for name in groups},
        resamples=resamples,
    )


def _figures(agreement: Agreement) -> dict[str, Figure]:
    return {name: Figure(**vars(estimate)) for name, estimate in agreement.statistics.items()}


def _status(agreement: Agreement, thresholds: dict[str, tuple[float, float]]) -> AgreementStatus:
    """Grade the agreement.

    `failing` needs a whole confidence interval beyond a threshold. This keeps sampling error from raising
    alarms.
    """
    if agreement.answers < MIN_ANSWERS:
        return "insufficient_data"
    estimates = [(agreement.statistics[name], accepted) for name, accepted in thresholds.items()]
    if agreement.multiply_rated < MIN_ANSWERS:
        estimates = [
            pair for name, pair in zip(thresholds, estimates, strict=True) if "degradation" not in name
        ]
    for estimate, (lowest, highest) in estimates:
        if (
            estimate.low is not None
            and estimate.high is not None
            and (estimate.high < lowest or estimate.low > highest)
        ):
            return "failing"
    if any(estimate.passed is False for estimate, _ in estimates):
        return "doubtful"
    return "ok" if any(estimate.passed for estimate, _ in estimates) else "insufficient_data"


def _trait_agreement(
    pairs: list[_Pair], trait: str, bundle: StoredBundle | None, role: Role
) -> TraitAgreement:
    unbiased = [pair for pair in pairs if not pair.answer.chosen_by_flag]
    names = Counter(pair.answer.group for pair in unbiased if bundle and pair.answer.group)
    agreement = _measure(unbiased, sorted(name for name, _ in names.most_common(MAX_GROUPS)), _RESAMPLES)
    groups = [
        GroupAgreement(
            group=name,
            status=_status(part, GROUP_THRESHOLDS),
            answers=part.answers,
            smd=_figures(part)["smd"],
        )
        for name, part in agreement.groups.items()
    ]
    status = _status(agreement, THRESHOLDS)
    points = Counter(
        map(tuple, rounded([(pair.machine, pair.human) for pair in unbiased if bundle]).tolist())
    )
    return TraitAgreement(
        model=bundle.manifest.name if bundle else None,
        version=bundle.manifest.version if bundle else None,
        role=role,
        trait=trait,
        scale=bundle.manifest.traits[trait] if bundle else None,
        status="failing" if any(group.status == "failing" for group in groups) else status,
        answers=len(unbiased),
        multiply_rated=agreement.multiply_rated,
        flagged_left_out=len(pairs) - len(unbiased),
        statistics=_figures(agreement),
        statistics_with_flagged=_figures(_measure(pairs, [], 0)),
        groups=groups,
        cells=[
            Cell(machine=machine, human=human, answers=n) for (machine, human), n in sorted(points.items())
        ],
    )
