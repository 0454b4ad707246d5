"""Each turn's clock and recorders, and where a test was reopened."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("sittings", sa.Column("reopened_after", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("sitting_turns", sa.Column("counted_s", sa.Double(), nullable=False, server_default="0"))
    op.add_column("sitting_turns", sa.Column("running_since", sa.DateTime(timezone=True)))
    op.add_column("sitting_turns", sa.Column("recorders", sa.JSON(none_as_null=True)))
