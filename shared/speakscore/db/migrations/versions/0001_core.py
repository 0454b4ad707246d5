"""Tenants, models, answers and their jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("operator", sa.Boolean(), nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_api_keys_digest")),
    )
    op.create_table(
        "bundles",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("shipped", sa.Boolean(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("manifest", sa.JSON(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("archive", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bundles")),
        sa.UniqueConstraint("tenant", "name", "version", name=op.f("uq_bundles_tenant_name_version")),
    )
    op.create_table(
        "loose_audio",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("delete_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_loose_audio")),
    )
    op.create_table(
        "outcomes",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reason_code", sa.String(), nullable=True),
        sa.Column("model_name", sa.String(), nullable=True),
        sa.Column("model_version", sa.String(), nullable=True),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("latency_s", sa.Double(), nullable=False),
        sa.Column("audio_s", sa.Double(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outcomes")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "stage_runs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("wait_s", sa.Double(), nullable=False),
        sa.Column("work_s", sa.Double(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_stage_runs")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tenants",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("tenant", name=op.f("pk_tenants")),
    )
    op.create_table(
        "deployments",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, nullable=False),
        sa.Column("withdrawn_at", TIME, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_deployments_bundle_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deployments")),
    )
    op.create_index(
        op.f("ix_deployments_tenant_language_role"),
        "deployments",
        ["tenant", "language", "role"],
        unique=False,
    )
    op.create_table(
        "responses",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("item_id", sa.String(), nullable=True),
        sa.Column("speaker", sa.String(), nullable=True),
        sa.Column("group", sa.String(), nullable=True),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("callback_url", sa.String(), nullable=True),
        sa.Column("idempotency_key", sa.String(), nullable=True),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, nullable=True),
        sa.Column("model_name", sa.String(), nullable=True),
        sa.Column("model_version", sa.String(), nullable=True),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("lottery", sa.Double(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.Column("task", sa.JSON(), nullable=False),
        sa.Column("context", sa.JSON(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_responses_bundle_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_responses")),
        sa.UniqueConstraint("tenant", "idempotency_key", name=op.f("uq_responses_tenant_idempotency_key")),
    )
    op.create_index(op.f("ix_responses_created_at"), "responses", ["created_at"], unique=False)
    op.create_index(
        op.f("ix_responses_tenant_bundle_id_created_at"),
        "responses",
        ["tenant", "bundle_id", "created_at"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_created_at_id"), "responses", ["tenant", "created_at", "id"], unique=False
    )
    op.create_index(
        op.f("ix_responses_tenant_item_id_created_at_id"),
        "responses",
        ["tenant", "item_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_needs_review_created_at_id"),
        "responses",
        ["tenant", "needs_review", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_needs_review_updated_at_id"),
        "responses",
        ["tenant", "needs_review", "updated_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_speaker_created_at_id"),
        "responses",
        ["tenant", "speaker", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_status_created_at_id"),
        "responses",
        ["tenant", "status", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_status_updated_at_id"),
        "responses",
        ["tenant", "status", "updated_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_responses_tenant_updated_at_id"), "responses", ["tenant", "updated_at", "id"], unique=False
    )
    op.create_table(
        "jobs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, nullable=True),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("queue", sa.String(), nullable=False),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease", sa.String(), nullable=True),
        sa.Column("available_at", TIME, nullable=False),
        sa.Column("queued_at", TIME, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_jobs_bundle_id")),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_jobs_response_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(
        op.f("ix_jobs_queue_priority_turn_id"), "jobs", ["queue", "priority", "turn", "id"], unique=False
    )
    op.create_index(op.f("ix_jobs_response_id"), "jobs", ["response_id"], unique=False)
    op.create_index(
        op.f("ix_jobs_tenant_priority_queue_turn"),
        "jobs",
        ["tenant", "priority", "queue", "turn"],
        unique=False,
    )
    op.create_table(
        "ratings",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("rater", sa.String(), nullable=False),
        sa.Column("trait", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("scale_low", sa.Double(), nullable=True),
        sa.Column("scale_high", sa.Double(), nullable=True),
        sa.Column("final", sa.Boolean(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_ratings_response_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", "rater", "trait", name=op.f("pk_ratings")),
    )
    op.create_index(op.f("ix_ratings_tenant_created_at"), "ratings", ["tenant", "created_at"], unique=False)
    op.create_table(
        "response_features",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_response_features_bundle_id")),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["responses.id"],
            name=op.f("fk_response_features_response_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_id", name=op.f("pk_response_features")),
    )
    op.create_table(
        "revisions",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_revisions_bundle_id")),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_revisions_response_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", "revision", name=op.f("pk_revisions")),
    )
    op.create_table(
        "shadow_scores",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("bundle_id", SERIAL, autoincrement=False, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_shadow_scores_bundle_id")),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_shadow_scores_response_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", "bundle_id", name=op.f("pk_shadow_scores")),
    )
    op.create_table(
        "handoffs",
        sa.Column("job_id", SERIAL, nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_handoffs_job_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "stage", name=op.f("pk_handoffs")),
    )
