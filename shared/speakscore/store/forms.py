"""Stored forms, and the pools that adaptive ones draw from. A test keeps the version that it began with."""

import math
from typing import Any

import numpy as np
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, insert, select, update

from speakscore.adaptive.form import AdaptiveForm, AnyForm, FixedForm, Form
from speakscore.adaptive.irt import Parameters
from speakscore.adaptive.progress import Progress
from speakscore.adaptive.selection import Exposure, Pool, choose_item
from speakscore.items.item import BankItem
from speakscore.store import item_tables, items
from speakscore.store.database import upsert
from speakscore.store.errors import NotFound, Refusal
from speakscore.store.item_tables import exposures, forms

_ITEM = item_tables.items.c


class StoredForm(BaseModel):
    id: str
    version: int
    form: AnyForm


def _stored(row: Row[Any]) -> StoredForm:
    return StoredForm(id=row.id, version=row.version, form=row.form)


def find(conn: Connection, tenant: str, form_id: str, version: int | None = None) -> StoredForm | None:
    query = select(forms).where(forms.c.tenant == tenant, forms.c.id == form_id)
    query = (
        query.order_by(forms.c.version.desc()) if version is None else query.where(forms.c.version == version)
    )
    row = conn.execute(query.limit(1)).first()
    return _stored(row) if row else None


def get(conn: Connection, tenant: str, form_id: str, version: int | None = None) -> StoredForm:
    if (stored := find(conn, tenant, form_id, version)) is None:
        raise NotFound(
            f"There is no form {form_id!r}" + ("." if version is None else f" in version {version}.")
        )
    return stored


def listing(conn: Connection, tenant: str) -> list[StoredForm]:
    rows = conn.execute(select(forms).where(forms.c.tenant == tenant).order_by(forms.c.id, forms.c.version))
    return [_stored(row) for row in {row.id: row for row in rows}.values()]


def _listed(form: Form) -> list[str] | None:
    return [place.id for place in form.items] if isinstance(form, FixedForm) else form.items


def _pool(conn: Connection, tenant: str, form: Form) -> list[Row[Any]]:
    """The items that the form can use now. An edit or a retirement takes effect at once."""
    query = select(_ITEM.id, _ITEM.kind, _ITEM.discrimination, _ITEM.thresholds)
    query = query.where(_ITEM.tenant == tenant, _ITEM.language == form.language, ~_ITEM.retired)
    if (listed := _listed(form)) is not None:
        query = query.where(_ITEM.id.in_(listed))
    if isinstance(form, AdaptiveForm) and form.balance:
        query = query.where(_ITEM.kind.in_(form.balance))
    return list(conn.execute(query))


def check_usable(conn: Connection, tenant: str, form: Form) -> set[str]:
    """Refuses a form that too few items are left for. Returns the ids of those that it can use."""
    pool = _pool(conn, tenant, form)
    usable = {row.id for row in pool}
    if isinstance(form, FixedForm):
        _check_listed(form, usable)
        return usable
    if lacking := sorted((form.balance or {}).keys() - {row.kind for row in pool}):
        raise Refusal(f"balance names the kind {lacking[0]}, and the pool has no such item.")
    if len(pool) < form.max_items:
        raise Refusal(
            f"The pool has {len(pool)} items in {form.language!r}, and max_items is {form.max_items}."
        )
    if len(pool) * form.max_exposure < form.max_items - 1e-9:
        raise Refusal(
            f"A pool of {len(pool)} items cannot give {form.max_items} to each candidate and none to "
            f"more than {form.max_exposure:.0%}. Add items, or set max_exposure to "
            f"{math.ceil(100 * form.max_items / len(pool)) / 100:g} or more."
        )
    return usable


def _check_listed(form: Form, usable: set[str]) -> None:
    if missing := [item_id for item_id in _listed(form) or [] if item_id not in usable]:
        raise Refusal(
            f"The form cannot use the item {missing[0]!r}: it is not in the bank, is retired, "
            "or is in another language or of a kind that the form leaves out."
        )


def put(conn: Connection, tenant: str, form_id: str, form: Form) -> StoredForm:
    items.lock_bank(conn, tenant)
    usable = check_usable(conn, tenant, form)
    _check_listed(form, usable)
    items.check_traits(conn, tenant, lambda item: item.id in usable)
    earlier, fields = find(conn, tenant, form_id), form.model_dump(mode="json")
    if earlier and earlier.form.model_dump(mode="json") == fields:
        return earlier
    stored = StoredForm(id=form_id, version=earlier.version + 1 if earlier else 1, form=form)
    conn.execute(
        insert(forms).values(tenant=tenant, id=form_id, version=stored.version, form=fields, candidates=0)
    )
    return stored


def _exposures_of(tenant: str, stored: StoredForm) -> tuple[ColumnElement[bool], ...]:
    table = exposures.c
    return table.tenant == tenant, table.form_id == stored.id, table.form_version == stored.version


def draw(conn: Connection, tenant: str, stored: StoredForm, progress: Progress) -> BankItem | None:
    """The next item, counted as shown. None where the pool has no other."""
    form, given = stored.form, progress.latest
    if isinstance(form, FixedForm):
        return items.get(conn, tenant, form.items[len(given)].id)
    if not (rows := _pool(conn, tenant, form)):
        return None
    pool = Pool.of(
        [row.kind for row in rows], [Parameters(row.discrimination, row.thresholds) for row in rows]
    )
    # The update also locks the form's row, so two candidates cannot both take an item's last showing.
    candidates = conn.execute(
        update(forms)
        .where(forms.c.tenant == tenant, forms.c.id == stored.id, forms.c.version == stored.version)
        .values(candidates=forms.c.candidates + int(not given))
        .returning(forms.c.candidates)
    ).scalar_one()
    counts = select(exposures.c.item_id, exposures.c.shown).where(*_exposures_of(tenant, stored))
    shown = {row.item_id: row.shown for row in conn.execute(counts)}
    index = choose_item(
        pool,
        progress.ability.value,
        [index for index, row in enumerate(rows) if row.id in given],
        Exposure(np.array([shown.get(row.id, 0) for row in rows]), candidates, form.max_exposure),
        form.balance,
        np.random.default_rng(),
    )
    if index is None:
        return None
    key = {"tenant": tenant, "form_id": stored.id, "form_version": stored.version, "item_id": rows[index].id}
    conn.execute(
        upsert(conn, exposures)
        .values(**key, shown=1)
        .on_conflict_do_update(index_elements=list(key), set_={"shown": exposures.c.shown + 1})
    )
    return items.get(conn, tenant, rows[index].id)
