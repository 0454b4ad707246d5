"""Human raters' ratings of stored answers, and their claims on the answers that wait."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    String,
    Table,
)

from speakscore.db.columns import UtcTime, created_at_column, metadata, response_column, tenant_column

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
    Column("flagged", Boolean, nullable=False),  # or borderline, when the answer was first rated
    Column("comment", String),  # the same on each of a rater's traits
    created_at_column(),
    Index(None, "tenant", "created_at"),
)

review_claims = Table(
    "review_claims",
    metadata,
    response_column(primary_key=True),
    Column("rater", String, primary_key=True),
    tenant_column(),
    Column("why", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("skipped", Boolean, nullable=False),
    Column("expires_at", UtcTime, nullable=False),  # of the claim, or of the skip
    Index(None, "tenant", "rater"),
)
