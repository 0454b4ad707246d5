"""Stored forms, and the pools that adaptive ones draw from. A test keeps the version that it began with."""

import math
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, insert, select

from speakscore.errors import NotFound, Refusal
from speakscore.items import queries as items
from speakscore.items.form import AdaptiveForm, AnyForm, FixedForm, Form
from speakscore.items.tables import forms
from speakscore.items.tables import items as items_table

_ITEM = items_table.c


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


def listed_item_ids(form: Form) -> list[str] | None:
    return [entry.id for entry in form.items] if isinstance(form, FixedForm) else form.items


def pool_rows(conn: Connection, tenant: str, form: Form) -> list[Row[Any]]:
    """List the items that the form can use now. An edit or a retirement takes effect at once."""
    query = select(_ITEM.id, _ITEM.kind, _ITEM.discrimination, _ITEM.thresholds)
    query = query.where(_ITEM.tenant == tenant, _ITEM.language == form.language, ~_ITEM.retired)
    if (listed := listed_item_ids(form)) is not None:
        query = query.where(_ITEM.id.in_(listed))
    if isinstance(form, AdaptiveForm) and form.balance:
        query = query.where(_ITEM.kind.in_(form.balance))
    return list(conn.execute(query))


def check_usable(conn: Connection, tenant: str, form: Form) -> set[str]:
    """Refuse a form that has too few items left, and return the ids of those that it can use."""
    pool = pool_rows(conn, tenant, form)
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
    if len(pool) * form.exposure_limit(len(pool)) < form.max_items - 1e-9:
        raise Refusal(
            f"A pool of {len(pool)} items cannot give {form.max_items} to each candidate and none to "
            f"more than {form.max_exposure:.0%}. Add items, leave max_exposure out, or set it to "
            f"{math.ceil(100 * form.max_items / len(pool)) / 100:g} or more."
        )
    return usable


def _check_listed(form: Form, usable: set[str]) -> None:
    if missing := [item_id for item_id in listed_item_ids(form) or [] if item_id not in usable]:
        raise Refusal(
            f"The form cannot use the item {missing[0]!r}: it is not in the bank, is retired, "
            "or is in another language or of a kind that the form leaves out."
        )


def put(conn: Connection, tenant: str, form_id: str, form: Form) -> StoredForm:
    items.lock_bank(conn, tenant)
    if isinstance(form, AdaptiveForm):
        form = form.fitted_to(len(pool_rows(conn, tenant, form)))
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
