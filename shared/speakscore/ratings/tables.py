"""Human raters' ratings of stored answers."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    String,
    Table,
)

from speakscore.db.columns import created_at_column, metadata, response_column, tenant_column

ratings = Table(
    "ratings",
    metadata,
    response_column(primary_key=True),
    Column("rater", String, primary_key=True),
    Column("trait", String, primary_key=True),
    tenant_column(),
    Column("value", Double, nullable=False),
    Column("scale_low", Double),
    Column("scale_high", Double),
    Column("final", Boolean, nullable=False),
    Column("flagged", Boolean, nullable=False),  # by the machine, when the answer was first rated
    created_at_column(),
    Index(None, "tenant", "created_at"),
)
