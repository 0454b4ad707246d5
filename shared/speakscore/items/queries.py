"""A tenant's item bank. A change makes a new version, and every earlier one is kept."""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, insert, select, tuple_, update

from speakscore.db.engine import upsert
from speakscore.errors import NotFound
from speakscore.items.checks import ItemError, check_trait, check_wording
from speakscore.items.item import MARKING_DEFAULTS, BankItem, Item
from speakscore.items.tables import item_kind_models, item_media, item_versions, items
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.result import Kind
from speakscore.tenants.tables import tenants as tenants_table

_VERSIONS = select(item_versions.c.id, item_versions.c.version, item_versions.c.item)
_CURRENT = _VERSIONS.join(
    items,
    (items.c.tenant == item_versions.c.tenant)
    & (items.c.id == item_versions.c.id)
    & (items.c.version == item_versions.c.version),
)


def _item(row: Row[Any]) -> BankItem:
    return BankItem(id=row.id, version=row.version, **row.item)


def _items(conn: Connection, tenant: str, query: Select[Any]) -> list[BankItem]:
    return [_item(row) for row in conn.execute(query.where(item_versions.c.tenant == tenant))]


def find(conn: Connection, tenant: str, item_id: str, version: int | None = None) -> BankItem | None:
    """Fetch an item's current version unless one is named, even if it is retired."""
    query = _CURRENT if version is None else _VERSIONS.where(item_versions.c.version == version)
    return next(iter(_items(conn, tenant, query.where(item_versions.c.id == item_id))), None)


def get(conn: Connection, tenant: str, item_id: str, version: int | None = None) -> BankItem:
    if (item := find(conn, tenant, item_id, version)) is None:
        raise NotFound(
            f"There is no item {item_id!r}" + ("." if version is None else f" in version {version}.")
        )
    return item


def versions(conn: Connection, tenant: str, wanted: set[tuple[str, int]]) -> dict[tuple[str, int], BankItem]:
    # SQLite searches its index for the ids, and would scan the bank for the pairs alone.
    query = _VERSIONS.where(item_versions.c.id.in_({item_id for item_id, _ in wanted}))
    query = query.where(tuple_(item_versions.c.id, item_versions.c.version).in_(wanted))
    return {(item.id, item.version): item for item in _items(conn, tenant, query)} if wanted else {}


def history(conn: Connection, tenant: str) -> list[BankItem]:
    return _items(conn, tenant, _VERSIONS)


def listing(conn: Connection, tenant: str, after: str = "", limit: int | None = None) -> list[BankItem]:
    """List the items in use, in order of id."""
    query = _CURRENT.where(~items.c.retired, items.c.id > after).order_by(items.c.id).limit(limit)
    return _items(conn, tenant, query)


def lock_bank(conn: Connection, tenant: str) -> None:
    """Lock the tenant's bank, so that two changes cannot claim the same version number."""
    conn.execute(
        select(tenants_table).where(tenants_table.c.tenant == tenant).with_for_update(key_share=True)
    )


def kind_models(conn: Connection, tenant: str, language: str) -> dict[Kind, str]:
    table = item_kind_models.c
    query = select(table.kind, table.model).where(table.tenant == tenant, table.language == language)
    return {row.kind: row.model for row in conn.execute(query)}


def set_kind_models(conn: Connection, tenant: str, language: str, models: dict[Kind, str]) -> None:
    """Replace the models of a language's item kinds."""
    table = item_kind_models.c
    conn.execute(delete(item_kind_models).where(table.tenant == tenant, table.language == language))
    for kind, model in models.items():
        bundles.resolve(conn, tenant, language, model)
        conn.execute(
            insert(item_kind_models).values(tenant=tenant, language=language, kind=kind, model=model)
        )


def model_for(conn: Connection, tenant: str, item: Item) -> str | None:
    """Return the item's own model, or else its kind's. None means the tenant's live model."""
    return item.model or kind_models(conn, tenant, item.language).get(item.kind)


class Checker:
    """Checks many items against their models, looking each model up once."""

    def __init__(self, conn: Connection, tenant: str) -> None:
        self._conn, self._tenant = conn, tenant
        self._models: dict[tuple[str, str, str | None], StoredBundle | None] = {}

    def check_trait(self, item: Item) -> None:
        if (key := (item.language, item.kind, item.model)) not in self._models:
            model = model_for(self._conn, self._tenant, item)
            self._models[key] = bundles.resolve(self._conn, self._tenant, item.language, model)
        # A language without a model yet still has use for items: their answers are rated, and train one.
        if bundle := self._models[key]:
            check_trait(item, bundle.manifest)

    def check(self, item: Item) -> None:
        check_wording(item)
        self.check_trait(item)
        for field, media_id, family in (("audio", item.audio, "audio/"), ("picture", item.picture, "image/")):
            if media_id:
                stored = select(item_media.c.media_type).where(item_media.c.tenant == self._tenant)
                media_type = self._conn.scalar(stored.where(item_media.c.id == media_id))
                if media_type is None:
                    raise ItemError(
                        f"Its {field} {media_id} is not stored. Send the file to /v1/media first."
                    )
                if not media_type.startswith(family):
                    raise ItemError(f"Its {field} is a file of the type {media_type}.")


def check_traits(conn: Connection, tenant: str, concerned: Callable[[BankItem], bool]) -> None:
    """Check the traits of stored items, whose models may have changed since they were last checked."""
    checker = Checker(conn, tenant)
    for item in filter(concerned, listing(conn, tenant)):
        try:
            checker.check_trait(item)
        except ItemError as error:
            raise ItemError(f"The item {item.id!r} could not be marked. {error}") from error


def _with_stored_marking(stored: BankItem, item: Item) -> Item:
    """Keep each marking rule that an item leaves out, so that no default changes what its scores mean."""
    unset = MARKING_DEFAULTS.keys() - item.model_fields_set if item.kind == stored.kind else ()
    return item.model_copy(update={name: getattr(stored, name) for name in unset})


def _is_unchanged(stored: BankItem, item: Item, keep_calibration: bool) -> bool:
    """Tell whether the stored version already covers an item.

    Uncalibrated parameters do not replace calibrated ones, so a file can be imported again after calibration.
    """
    keeps_parameters = keep_calibration and stored.calibrated and not item.calibrated
    return stored.content == item.content and (keeps_parameters or stored.parameters == item.parameters)


def put_all(
    conn: Connection, tenant: str, new_items: Mapping[str, Item], *, keep_calibration: bool = True
) -> list[str]:
    """Store items and return the ids with a new version. The caller locks the bank and checks the items."""
    stored = {item.id: item for item in _items(conn, tenant, _CURRENT.where(items.c.id.in_(new_items)))}
    new_versions, present = [], []
    for item_id, item in new_items.items():
        version = 0
        if item_id in stored:
            version, item = stored[item_id].version, _with_stored_marking(stored[item_id], item)
        if version and _is_unchanged(stored[item_id], item, keep_calibration):
            item = stored[item_id]
        else:
            version += 1
            fields = item.model_dump(mode="json", include=set(Item.model_fields))
            new_versions.append({"tenant": tenant, "id": item_id, "version": version, "item": fields})
        row = item.model_dump(include={"kind", "language", "discrimination", "thresholds"})
        present.append(row | {"tenant": tenant, "id": item_id, "version": version, "retired": False})
    if new_versions:
        conn.execute(insert(item_versions), new_versions)
    if present:
        statement = upsert(conn, items)
        changes = {
            column.name: statement.excluded[column.name] for column in items.c if not column.primary_key
        }
        conn.execute(statement.on_conflict_do_update(index_elements=["tenant", "id"], set_=changes), present)
    return [str(row["id"]) for row in new_versions]


def put(conn: Connection, tenant: str, item_id: str, item: Item) -> BankItem:
    lock_bank(conn, tenant)
    Checker(conn, tenant).check(item)
    put_all(conn, tenant, {item_id: item})
    return get(conn, tenant, item_id)


def retire(conn: Connection, tenant: str, item_id: str) -> None:
    """Retire an item, so that no test draws it again. Storing it again brings it back."""
    get(conn, tenant, item_id)
    conn.execute(update(items).where(items.c.tenant == tenant, items.c.id == item_id).values(retired=True))
