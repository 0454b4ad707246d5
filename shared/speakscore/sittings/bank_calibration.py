"""Calibrates a bank from the answers that the service has stored."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import numpy as np
from sqlalchemy import Connection, Text, cast, select

from speakscore.errors import Refusal
from speakscore.items import queries as items
from speakscore.items.calibration import calibrate
from speakscore.items.irt import Parameters
from speakscore.items.item import BankItem
from speakscore.responses.queries import SITTING
from speakscore.responses.store import Store
from speakscore.responses.tables import responses, revisions
from speakscore.sittings.tables import sitting_turns

_MIN_ITEMS = 3  # with fewer, discrimination cannot be told from the spread of ability


@dataclass(frozen=True)
class ItemEstimate:
    item: BankItem
    answers: int
    anchor: bool
    estimate: Parameters | None  # None for an anchor, and for an item with too few answers


@dataclass(frozen=True)
class BankCalibration:
    findings: list[ItemEstimate]
    candidates: int
    group_mean: float
    group_sd: float


class _Mark(msgspec.Struct):
    version: int
    category: int | None = None


class _MarkedResult(msgspec.Struct):
    item: _Mark | None = None


def _stored_answers(conn: Connection, tenant: str) -> Iterator[tuple[object, str, int, int | None]]:
    """Yield each answer's candidate, item, version and category.

    A candidate is one test or, outside tests, one speaker.
    """
    turn = sitting_turns.c
    in_tests = select(turn.sitting_id, turn.item_id, turn.item_version, turn.verdict["category"].as_integer())
    yield from conn.execute(in_tests.where(turn.tenant == tenant))
    row = responses.c
    # Decoded here: PostgreSQL's JSON operators refuse a result whose metadata holds \u0000.
    outside = (
        select(row.speaker, row.item_id, cast(revisions.c.result, Text))
        .join(revisions, (revisions.c.response_id == row.id) & (revisions.c.revision == row.revision))
        .where(row.tenant == tenant, row.item_id.is_not(None), row.speaker.is_not(None))
        .where(row.context[SITTING].as_string().is_(None))
        .order_by(row.created_at, row.id)
    )
    for speaker, item_id, result in conn.execute(outside):
        if mark := msgspec.json.decode(result, type=_MarkedResult).item:
            yield ("speaker", speaker), item_id, mark.version, mark.category


def _answer_table(conn: Connection, tenant: str, language: str) -> tuple[list[BankItem], np.ndarray]:
    """Build the candidate-by-item response matrix. Versions with equal content share the latest's column.

    Reworded and retired items keep their columns: an adaptive test chose later items by those answers,
    and leaving them out would bias the rest.
    """
    latest: dict[str, BankItem] = {}
    content_of = {}
    for item in sorted(items.history(conn, tenant), key=lambda item: item.version):
        if item.language == language:
            content_of[item.id, item.version] = content = json.dumps([item.id, item.content])
            latest[content] = item
    by_candidate: dict[object, dict[str, int]] = defaultdict(dict)
    for candidate, item_id, version, category in _stored_answers(conn, tenant):
        if category is not None and (item_id, version) in content_of:
            by_candidate[candidate].setdefault(content_of[item_id, version], category)
    rows = [row for row in by_candidate.values() if len(row) > 1]
    columns = {content: index for index, content in enumerate(sorted(set().union(*rows)))}
    table = np.full((len(rows), len(columns)), -1, np.int8)
    for index, row in enumerate(rows):
        table[index, [columns[content] for content in row]] = list(row.values())
    return [latest[content] for content in columns], table


def calibrate_bank(
    store: Store, tenant: str, language: str, *, min_answers: int, afresh: bool = False
) -> BankCalibration:
    """Estimate the items' parameters without saving them. Calibrated items are anchors, unless `afresh`."""
    with store.read() as conn:
        columns, table = _answer_table(conn, tenant, language)
        in_use = [item for item in items.listing(conn, tenant) if item.language == language]
    counts = (table >= 0).sum(axis=0)
    column_of = {(item.id, item.version): index for index, item in enumerate(columns)}
    anchors = {
        index: Parameters(item.discrimination, item.thresholds)
        for index, item in enumerate(columns)
        if item.calibrated and not afresh
    }
    present = {column_of.get((item.id, item.version)) for item in in_use}
    ready = {index for index, count in enumerate(counts) if count >= min_answers and index in present}
    ready -= anchors.keys()
    if not ready or len(columns) < _MIN_ITEMS:
        raise Refusal(
            f"There is nothing to calibrate: {len(table)} candidates have answered two or more of "
            f"{len(columns)} items. It takes {_MIN_ITEMS} items, and {min_answers} answers to one "
            "that is not calibrated yet. An answer outside a test counts only if it has a `speaker`."
        )
    if not afresh and not anchors and any(item.calibrated for item in in_use):
        raise Refusal(
            "These candidates answered no calibrated item, so the new parameters would be on another scale "
            "than the bank's. Give some calibrated items with the new ones, or pass --afresh."
        )
    fit = calibrate(table, [item.categories for item in columns], anchors)
    findings = []
    for item in in_use:
        index = column_of.get((item.id, item.version))
        estimate = fit.parameters[index] if index is not None and index in ready else None
        findings.append(
            ItemEstimate(item, 0 if index is None else int(counts[index]), index in anchors, estimate)
        )
    return BankCalibration(findings, len(table), fit.group_mean, fit.group_sd)


def apply(store: Store, tenant: str, calibration: BankCalibration, *, afresh: bool = False) -> list[str]:
    """Save new versions of the calibrated items, except any that changed meanwhile, and return their ids.

    After a calibration `afresh`, an item that it did not cover is on the old scale, and is no longer marked
    as calibrated.
    """
    changed = {}
    with store.write() as conn:
        items.lock_bank(conn, tenant)
        untouched = {(item.id, item.version) for item in items.listing(conn, tenant)}
        for finding in calibration.findings:
            item, estimate = finding.item, finding.estimate
            if (item.id, item.version) in untouched and (estimate or (afresh and item.calibrated)):
                parameters = vars(estimate) if estimate else {}
                changed[item.id] = item.model_copy(update=parameters | {"calibrated": estimate is not None})
        return items.put_all(conn, tenant, changed, keep_calibration=False)
