"""Scoring stored answers again: a requeue after a failure, or a rescore with another model."""

from collections.abc import Iterator
from typing import Literal

from sqlalchemy import ColumnElement, Connection, select, update

from speakscore.db.columns import now
from speakscore.errors import Conflict
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.models.recipe import recipe_for
from speakscore.responses import jobs
from speakscore.responses import queries as responses
from speakscore.responses.queries import CHOSEN_MODEL, Filter, Response, model_columns
from speakscore.responses.store import Store
from speakscore.responses.tables import UNKNOWN_AUDIO_S
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Result

_BATCH = 100
_ROW = responses_table.c


def _start(
    conn: Connection, response: Response, bundle: StoredBundle | None, purpose: Literal["requeue", "rescore"]
) -> str:
    recipe = bundle.recipe() if bundle else recipe_for(None, response.task.language)
    changes: dict[str, object] = {"pending": True}
    if response.status == "failed":
        purpose = "requeue"
        changes |= {"status": "queued", "updated_at": now(), **model_columns(bundle)}
    conn.execute(update(responses_table).where(_ROW.id == response.id).values(changes))
    priority = response.priority if purpose == "requeue" else "background"
    bundle_id, audio_s = bundle.id if bundle else None, response.audio_s or UNKNOWN_AUDIO_S
    job = jobs.Job(response.tenant, response.id, purpose, priority, bundle_id, recipe, audio_s)
    return jobs.add(conn, job)


def _requeue(conn: Connection, response: Response) -> str:
    bundle = bundles.by_id(conn, response.bundle_id) if response.bundle_id else None
    return _start(conn, response, bundle, "requeue")


def requeue(store: Store, tenant: str, response_id: str) -> Result:
    """Retry a failed answer with the model that it was first given."""
    with store.write() as conn:
        response = responses.get(conn, tenant, response_id, lock=True)
        if response.status != "failed":
            raise Conflict(f"Only a failed answer can be requeued, and this one is {response.status}.")
        queue = _requeue(conn, response)
        result = responses.result(conn, tenant, response_id)
    store.broker.wake(queue)
    return result


def rescore(store: Store, tenant: str, response_id: str, model: str | None = None) -> Result:
    """Score an answer again, by default with the model that it would get now.

    The current revision stays in place until the new one is saved.
    """
    with store.write() as conn:
        response = responses.get(conn, tenant, response_id, lock=True)
        if response.pending:
            raise Conflict("The answer is being scored. Rescore it when that has ended.")
        model = model or response.context.get(CHOSEN_MODEL)
        queue = _start(
            conn, response, bundles.resolve(conn, tenant, response.task.language, model), "rescore"
        )
        result = responses.result(conn, tenant, response_id)
    store.broker.wake(queue)
    return result


def _batches(store: Store, *conditions: ColumnElement[bool]) -> Iterator[ColumnElement[bool]]:
    """Yield conditions that each select a batch of the answers, so that no transaction is long."""
    with store.read() as conn:
        ids = list(conn.scalars(select(_ROW.id).where(*conditions).order_by(_ROW.id)))
    for start in range(0, len(ids), _BATCH):
        yield _ROW.id.in_(ids[start : start + _BATCH]) & ~_ROW.pending


def _locked(conn: Connection, *conditions: ColumnElement[bool]) -> list[Response]:
    rows = conn.execute(responses.RESPONSES.where(*conditions).order_by(_ROW.id).with_for_update())
    return [responses.from_row(row) for row in rows]


def requeue_failed(store: Store, tenant: str) -> int:
    count, failed = 0, _ROW.status == "failed"
    for batch in _batches(store, _ROW.tenant == tenant, failed):
        with store.write() as conn:
            queues = [_requeue(conn, response) for response in _locked(conn, batch, failed)]
        store.broker.wake(*queues)
        count += len(queues)
    return count


def rescore_all(store: Store, tenant: str, model: str, filters: Filter) -> int:
    """Rescore every finished answer in the model's language that the model has not scored yet.

    Answers that asked for a model of another name may be rated on other traits, and are left alone.
    """
    with store.read() as conn:
        bundle = bundles.find(conn, tenant, model)
    bundle.recipe()
    count, stale = 0, _ROW.bundle_id.is_distinct_from(bundle.id)
    scope = (_ROW.tenant == tenant, _ROW.language == bundle.manifest.language, *filters.conditions())
    eligible = _ROW.context[CHOSEN_MODEL].as_string().is_(None) | (_ROW.model_name == bundle.manifest.name)
    for batch in _batches(store, stale, eligible, *scope):
        with store.write() as conn:
            queues = [_start(conn, response, bundle, "rescore") for response in _locked(conn, batch, stale)]
        store.broker.wake(*queues)
        count += len(queues)
    return count
