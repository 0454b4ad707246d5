"""Forms: how tests are put together."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.items import form_queries as forms
from speakscore.items.form import Form
from speakscore.items.form_queries import StoredForm
from speakscore.items.item import ID_PATTERN

router = APIRouter(prefix="/v1/forms", tags=["tests"])


@router.get("")
def list_forms(store: StoreDep, tenant: Tenant) -> list[StoredForm]:
    """List the current version of each form."""
    with store.read() as conn:
        return forms.listing(conn, tenant)


@router.put("/{form_id}")
def put_form(
    store: StoreDep,
    tenant: Tenant,
    form_id: Annotated[str, Path(pattern=ID_PATTERN)],
    form: Annotated[Form, Body(discriminator="mode")],
) -> StoredForm:
    """Add a form, or a new version of it. Tests under way keep theirs."""
    with store.write() as conn:
        return forms.put(conn, tenant, form_id, form)


@router.get("/{form_id}")
def get_form(
    store: StoreDep,
    tenant: Tenant,
    form_id: str,
    version: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> StoredForm:
    """Get a form's current version, or the one named."""
    with store.read() as conn:
        return forms.get(conn, tenant, form_id, version)
