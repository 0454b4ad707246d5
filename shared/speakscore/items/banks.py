"""Changing a bank as a whole: imports, and the media that items name."""

from pydantic import BaseModel, Field
from sqlalchemy import select

from speakscore.db.engine import upsert
from speakscore.errors import NotFound, SpeakscoreError
from speakscore.items import form_queries as forms
from speakscore.items import queries as items
from speakscore.items.bank_file import Bank, BankError
from speakscore.items.media import Media
from speakscore.items.tables import item_media
from speakscore.responses.store import Store


class Imported(BaseModel):
    changed: list[str] = Field(description="Items that are new, or have a new version.")
    unchanged: list[str]
    forms: list[str]


def _media_key(tenant: str, media_id: str) -> str:
    return f"media/{tenant}/{media_id}"


def _media_type(store: Store, tenant: str, media_id: str) -> str | None:
    with store.read() as conn:
        query = select(item_media.c.media_type).where(
            item_media.c.tenant == tenant, item_media.c.id == media_id
        )
        return conn.scalar(query)


def add_media(store: Store, tenant: str, media: Media) -> None:
    if _media_type(store, tenant, media.id) is None:
        store.limits.check_disks()
        store.blobs.put(_media_key(tenant, media.id), media.data)
        with store.write() as conn:
            row = {"tenant": tenant, "id": media.id, "media_type": media.media_type}
            conn.execute(upsert(conn, item_media).on_conflict_do_nothing(), row)


def get_media(store: Store, tenant: str, media_id: str) -> Media:
    if (media_type := _media_type(store, tenant, media_id)) is None:
        raise NotFound(f"There is no sound or picture with the id {media_id!r}.")
    return Media(store.blobs.get(_media_key(tenant, media_id)), media_type)


def import_bank(store: Store, tenant: str, bank: Bank) -> Imported:
    """Import a whole bank or nothing. Stored items that the bank does not name are unchanged."""
    for media in bank.media.values():
        add_media(store, tenant, media)
    with store.write() as conn:
        items.lock_bank(conn, tenant)
        if bank.models:
            earlier = items.kind_models(conn, tenant, bank.language)
            items.set_kind_models(conn, tenant, bank.language, earlier | bank.models)
        checker, problems = items.Checker(conn, tenant), []
        for item_id, item in bank.items.items():
            try:
                checker.check(item)
            except SpeakscoreError as error:
                problems.append(f"Line {bank.lines[item_id]}: {error}")
        if problems:
            raise BankError(bank.name, problems)
        changed = items.put_all(conn, tenant, bank.items)
        for form_id, form in bank.forms.items():
            try:
                forms.put(conn, tenant, form_id, form)
            except SpeakscoreError as error:
                raise BankError(bank.name, [f"The form {form_id!r}: {error}"]) from error
    return Imported(changed=changed, unchanged=sorted(bank.items.keys() - changed), forms=list(bank.forms))
