"""The item bank: items, their sounds and pictures, and the model of each kind."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response, UploadFile
from pydantic import BaseModel, Field

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Name
from speakscore.items import bank_file, banks
from speakscore.items import queries as items
from speakscore.items.banks import Imported
from speakscore.items.item import ID_PATTERN, BankItem, Item
from speakscore.items.media import MEDIA_TYPES, read_media
from speakscore.languages import get_language
from speakscore.result import Kind

router = APIRouter(prefix="/v1", tags=["items"])

Version = Annotated[int | None, Query(ge=1, lt=2**31, description="The present one if left out.")]


class ItemPage(BaseModel):
    items: list[BankItem]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


class StoredMedia(BaseModel):
    id: str = Field(description="For an item's `audio` or `picture`.")
    media_type: str


@router.get("/items")
def list_items(
    store: StoreDep,
    tenant: Tenant,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Name | None = None,
) -> ItemPage:
    """List the items in use, in order of id, with their answer keys."""
    with store.read() as conn:
        listed = items.listing(conn, tenant, cursor or "", limit + 1)
    return ItemPage(items=listed[:limit], next_cursor=listed[limit - 1].id if len(listed) > limit else None)


@router.post("/items")
def import_items(store: StoreDep, tenant: Tenant, file: UploadFile) -> Imported:
    """Import a bank, all of it or nothing: YAML or JSON by the file's name, or else a table."""
    bank = bank_file.parse_bank(file.file.read(bank_file.MAX_BYTES + 1), file.filename or "the file")
    return banks.import_bank(store, tenant, bank)


@router.put("/items/{item_id}")
def put_item(
    store: StoreDep, tenant: Tenant, item_id: Annotated[str, Path(pattern=ID_PATTERN)], item: Item
) -> BankItem:
    """Add an item, or a new version of it. Sending the same again changes nothing."""
    with store.write() as conn:
        return items.put(conn, tenant, item_id, item)


@router.get("/items/{item_id}")
def get_item(store: StoreDep, tenant: Tenant, item_id: str, version: Version = None) -> BankItem:
    """Get any version of an item, even a retired one."""
    with store.read() as conn:
        return items.get(conn, tenant, item_id, version)


@router.post("/items/{item_id}/retire", status_code=204)
def retire_item(store: StoreDep, tenant: Tenant, item_id: str) -> None:
    """Take an item out of use. Its versions stay, for the results that name them."""
    with store.write() as conn:
        items.retire(conn, tenant, item_id)


@router.get("/item-models/{language}")
def get_item_models(store: StoreDep, tenant: Tenant, language: str) -> dict[Kind, str]:
    """List the kinds of item that have a model of their own."""
    with store.read() as conn:
        return items.kind_models(conn, tenant, get_language(language).code)


@router.put("/item-models/{language}")
def put_item_models(
    store: StoreDep, tenant: Tenant, language: str, models: dict[Kind, Name]
) -> dict[Kind, str]:
    """Name the model for each kind. A kind that is left out is scored by the live model."""
    with store.write() as conn:
        items.lock_bank(conn, tenant)
        items.set_kind_models(conn, tenant, get_language(language).code, models)
        items.check_traits(conn, tenant, lambda item: item.language == language)
    return models


@router.post("/media", status_code=201)
def add_media(store: StoreDep, tenant: Tenant, file: UploadFile) -> StoredMedia:
    """Store a prompt's sound or picture."""
    media = read_media(file.file.read())
    banks.add_media(store, tenant, media)
    return StoredMedia(id=media.id, media_type=media.media_type)


@router.get(
    "/media/{media_id}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES}}},
)
def get_media(store: StoreDep, tenant: Tenant, media_id: str) -> Response:
    """Get a picture as it was sent, or a sound as WAV."""
    media = banks.get_media(store, tenant, media_id)
    return Response(media.data, media_type=media.media_type)
