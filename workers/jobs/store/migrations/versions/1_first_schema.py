"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "batches",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("accepted_at", sa.Double()),
        sa.Column("attended", sa.Boolean(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("total", sa.Integer(), server_default="0", nullable=False),
        sa.Column("finished_jobs", sa.Integer(), server_default="0", nullable=False),
        sa.Column("max_cost", sa.Double()),
        sa.Column("calls", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cached_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cost", sa.Double(), server_default="0", nullable=False),
        sa.Column("trouble", sa.Text()),
        sa.Column("try_again_at", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="batches_pk"),
    )
    op.create_index("batches_owner_created_at_ix", "batches", ["owner", "created_at"])
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("cause", sa.Text()),
        sa.Column("lease", sa.Text()),
        sa.Column("lease_holder", sa.Text()),
        sa.Column("lease_until", sa.Double()),
        sa.Column("recorded", sa.Integer(), server_default="0", nullable=False),
        sa.Column("crashes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("setbacks", sa.Integer(), server_default="0", nullable=False),
        sa.Column("calls", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cached_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cost", sa.Double(), server_default="0", nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="jobs_pk"),
        sa.UniqueConstraint("owner", "identity", name="jobs_owner_identity_uq"),
    )
    op.create_index("jobs_status_outcome_ix", "jobs", ["status", "outcome"])
    op.create_table(
        "policies",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="policies_pk"),
    )
    op.create_table(
        "entries",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="entries_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "position", name="entries_pk"),
    )
    op.create_table(
        "inputs",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("policy_id", sa.Text(), nullable=False),
        sa.Column("waivers", sa.Text(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="inputs_job_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["policy_id"], ["policies.id"], name="inputs_policy_id_fk"),
        sa.PrimaryKeyConstraint("job_id", name="inputs_pk"),
    )
    op.create_table(
        "requests",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("batch_id", sa.Text()),
        sa.Column("position", sa.Integer()),
        sa.Column("job_id", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("echo", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="requests_batch_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="requests_job_id_fk"),
        sa.PrimaryKeyConstraint("id", name="requests_pk"),
        sa.UniqueConstraint("batch_id", "position", name="requests_batch_id_position_uq"),
    )
    op.create_index("requests_job_id_ix", "requests", ["job_id"])
    op.create_index("requests_owner_batch_id_created_at_ix", "requests", ["owner", "batch_id", "created_at"])
    op.create_table(
        "results",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("json", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="results_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", name="results_pk"),
    )
    op.create_table(
        "tickets",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("batch_id", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="tickets_batch_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="tickets_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="tickets_pk"),
    )
    op.create_index("tickets_batch_id_id_ix", "tickets", ["batch_id", "id"])
    op.create_index("tickets_job_id_batch_id_ix", "tickets", ["job_id", "batch_id"])
    op.create_table(
        "idempotency_keys",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("request_id", sa.Text()),
        sa.Column("batch_id", sa.Text()),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="idempotency_keys_batch_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["request_id"], ["requests.id"], name="idempotency_keys_request_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("owner", "key_hash", name="idempotency_keys_pk"),
    )
    op.create_index("idempotency_keys_batch_id_ix", "idempotency_keys", ["batch_id"])
    op.create_index("idempotency_keys_request_id_ix", "idempotency_keys", ["request_id"])
