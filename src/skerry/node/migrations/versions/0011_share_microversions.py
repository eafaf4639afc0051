"""The rows and columns of Manila 2.69 to 2.99: locks, transfers, the recycle bin and metadata."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "share_backend_states",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("disabled_reason", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_backend_states")),
    )
    op.create_table(
        "share_qos_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("extra_specs", sa.JSON(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_qos_types")),
        sa.UniqueConstraint("name", name=op.f("uq_share_qos_types_name")),
    )
    op.create_table(
        "share_resource_locks",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("context", TEXT, nullable=False),
        sa.Column("resource_type", TEXT, nullable=False),
        sa.Column("resource_id", TEXT, nullable=False),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("reason", TEXT, nullable=True),
        sa.ForeignKeyConstraint(
            ["share_id"], ["shares.id"], name=op.f("fk_share_resource_locks_share_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_resource_locks")),
    )
    op.create_index(
        op.f("ix_share_resource_locks_project_id"),
        "share_resource_locks",
        ["project_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_resource_locks_resource_id"),
        "share_resource_locks",
        ["resource_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_share_resource_locks_share_id"), "share_resource_locks", ["share_id"], unique=False
    )
    op.create_table(
        "share_transfers",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("key_hash", TEXT, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("destination_project_id", TEXT, nullable=True),
        sa.Column("clears_rules", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["share_id"], ["shares.id"], name=op.f("fk_share_transfers_share_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_transfers")),
    )
    op.create_index(
        op.f("ix_share_transfers_expires_at"), "share_transfers", ["expires_at"], unique=False
    )
    op.create_index(
        op.f("ix_share_transfers_project_id"), "share_transfers", ["project_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_transfers_share_id"), "share_transfers", ["share_id"], unique=False
    )
    op.add_column("access_rules", sa.Column("wanted_level", TEXT, nullable=True))
    op.add_column(
        "export_locations", sa.Column("metadata", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column("security_services", sa.Column("default_ad_site", TEXT, nullable=True))
    op.add_column(
        "share_replicas",
        sa.Column("instance_metadata", sa.JSON(), nullable=False, server_default="{}"),
    )
    op.add_column(
        "share_replicas",
        sa.Column("has_default_name", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("share_replicas", sa.Column("quiesce_until", sa.DateTime(), nullable=True))
    op.add_column(
        "share_snapshots", sa.Column("metadata", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column(
        "shares", sa.Column("instance_metadata", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column("shares", sa.Column("mount_point_name", TEXT, nullable=True))
    op.add_column(
        "shares",
        sa.Column("has_default_name", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("shares", sa.Column("purge_at", sa.DateTime(), nullable=True))
    op.create_index(op.f("ix_shares_purge_at"), "shares", ["purge_at"], unique=False)
