"""Draws a test's next item, and counts how often each is shown."""

import numpy as np
from sqlalchemy import ColumnElement, Connection, select, update

from speakscore.db.engine import upsert
from speakscore.items import queries as items
from speakscore.items.form import FixedForm
from speakscore.items.form_queries import StoredForm, pool_rows
from speakscore.items.irt import Parameters
from speakscore.items.item import BankItem
from speakscore.items.tables import forms
from speakscore.sittings.progress import Progress
from speakscore.sittings.selection import Exposure, Pool, choose_item
from speakscore.sittings.tables import exposures


def _exposures_of(tenant: str, stored: StoredForm) -> tuple[ColumnElement[bool], ...]:
    table = exposures.c
    return table.tenant == tenant, table.form_id == stored.id, table.form_version == stored.version


def draw(conn: Connection, tenant: str, stored: StoredForm, progress: Progress) -> BankItem | None:
    """Choose the next item and count its exposure. Returns None if the pool is exhausted."""
    form, administered = stored.form, progress.latest
    if isinstance(form, FixedForm):
        return items.get(conn, tenant, form.items[len(administered)].id)
    if not (rows := pool_rows(conn, tenant, form)):
        return None
    pool = Pool.of(
        [row.kind for row in rows], [Parameters(row.discrimination, row.thresholds) for row in rows]
    )
    # The update also locks the form's row, so two candidates cannot both take an item's last showing.
    candidates = conn.execute(
        update(forms)
        .where(forms.c.tenant == tenant, forms.c.id == stored.id, forms.c.version == stored.version)
        .values(candidates=forms.c.candidates + int(not administered))
        .returning(forms.c.candidates)
    ).scalar_one()
    counts = select(exposures.c.item_id, exposures.c.shown).where(*_exposures_of(tenant, stored))
    shown = {row.item_id: row.shown for row in conn.execute(counts)}
    index = choose_item(
        pool,
        progress.ability.value,
        [index for index, row in enumerate(rows) if row.id in administered],
        Exposure(
            np.array([shown.get(row.id, 0) for row in rows]), candidates, form.exposure_limit(len(rows))
        ),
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
