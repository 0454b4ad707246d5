"""Listed texts: scripts that open answers are compared with."""

from typing import Annotated

from fastapi import APIRouter, Path

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.integrity import texts
from speakscore.integrity.texts import ID_PATTERN, StoredText, Text, TextEntry

router = APIRouter(prefix="/v1/texts", tags=["integrity"])


@router.get("")
def list_texts(store: StoreDep, tenant: Tenant) -> list[TextEntry]:
    """List the texts, without their words."""
    with store.read() as conn:
        return texts.listing(conn, tenant)


@router.put("/{text_id}")
def put_text(
    store: StoreDep, tenant: Tenant, text_id: Annotated[str, Path(pattern=ID_PATTERN)], text: Text
) -> StoredText:
    """Add or replace a text. Open answers that are scored from now on and recite it get `memorised`."""
    texts.put(store, tenant, {text_id: text})
    return get_text(store, tenant, text_id)


@router.get("/{text_id}")
def get_text(store: StoreDep, tenant: Tenant, text_id: str) -> StoredText:
    """Get a text."""
    with store.read() as conn:
        return texts.get(conn, tenant, text_id)


@router.delete("/{text_id}", status_code=204)
def delete_text(store: StoreDep, tenant: Tenant, text_id: str) -> None:
    """Take a text off the list. The flags that name it stay."""
    with store.write() as conn:
        texts.remove(conn, tenant, text_id)
