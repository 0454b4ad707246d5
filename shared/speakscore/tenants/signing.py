"""The secrets that sign a tenant's callbacks."""

import base64
import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, or_, select, update
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.errors import Refusal
from speakscore.tenants.tables import tenants, webhook_secrets

OVERLAP_S = 86400.0
_SECRET = webhook_secrets.c


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _make_current(conn: Connection, tenant: str, secret: str, overlap_s: float, *, configured: bool) -> None:
    # With this lock, two rotations at once cannot both stay current.
    conn.execute(select(tenants).where(tenants.c.tenant == tenant).with_for_update())
    of_tenant, end = _SECRET.tenant == tenant, now() + timedelta(seconds=overlap_s)
    outlasting = or_(_SECRET.expires_at.is_(None), _SECRET.expires_at > end)
    conn.execute(update(webhook_secrets).where(of_tenant, outlasting).values(expires_at=end))
    if configured:
        conn.execute(update(webhook_secrets).where(of_tenant).values(configured=False))
    conn.execute(delete(webhook_secrets).where(of_tenant, _SECRET.expires_at <= now(), ~_SECRET.configured))
    current = {"configured": configured, "expires_at": None}
    statement = upsert(conn, webhook_secrets).values(tenant=tenant, secret=secret, **current)
    conn.execute(statement.on_conflict_do_update(index_elements=["tenant", "secret"], set_=current))


def set_secret(conn: Connection, tenant: str, secret: str) -> None:
    """Adopt a first or a configured secret. Giving the same one again does not undo a later rotation."""
    try:
        Webhook(secret)
    except (ValueError, EmptyWebhookSecretError):
        raise Refusal(
            "SPEAKSCORE_WEBHOOK_SECRET must be `whsec_` and then base64. "
            'Make one with: echo "whsec_$(openssl rand -base64 32)"'
        ) from None
    if secret != conn.scalar(select(_SECRET.secret).where(_SECRET.tenant == tenant, _SECRET.configured)):
        _make_current(conn, tenant, secret, OVERLAP_S, configured=True)


def rotate_secret(conn: Connection, tenant: str, overlap_s: float = OVERLAP_S) -> str:
    """Make and return a new secret. Every earlier one stops signing within `overlap_s`."""
    secret = new_secret()
    _make_current(conn, tenant, secret, overlap_s, configured=False)
    return secret


def secrets_in_force(conn: Connection, tenant: str) -> list[str]:
    """List the secrets that sign the tenant's callbacks, the current one first."""
    in_force = or_(_SECRET.expires_at.is_(None), _SECRET.expires_at > now())
    query = select(_SECRET.secret).where(_SECRET.tenant == tenant, in_force)
    return list(conn.scalars(query.order_by(_SECRET.expires_at.desc().nulls_first())))
