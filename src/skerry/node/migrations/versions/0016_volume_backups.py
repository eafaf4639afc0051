"""Volume backups."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "volume_backups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("prior_status", TEXT, nullable=True),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("container", TEXT, nullable=True),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("used_bytes", sa.BigInteger(), nullable=False),
        sa.Column("data_timestamp", sa.DateTime(), nullable=False),
        sa.Column("parent_id", TEXT, nullable=True),
        sa.Column("volume_id", TEXT, nullable=False),
        sa.Column("snapshot_id", TEXT, nullable=True),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("volume_name", TEXT, nullable=True),
        sa.Column("volume_description", TEXT, nullable=True),
        sa.Column("volume_metadata", sa.JSON(), nullable=False),
        sa.Column("bootable", sa.Boolean(), nullable=False),
        sa.Column("image_metadata", sa.JSON(), nullable=False),
        sa.Column("encryption_key", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("pool", TEXT, nullable=True),
        sa.Column("holds_source", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_backups")),
    )
    op.create_index(
        op.f("ix_volume_backups_created_at_id"),
        "volume_backups",
        ["created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_backups_name_project_id_created_at_id"),
        "volume_backups",
        ["name", "project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_backups_operation_id"), "volume_backups", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_backups_parent_id"), "volume_backups", ["parent_id"], unique=False
    )
    op.create_index(
        op.f("ix_volume_backups_project_id_created_at_id"),
        "volume_backups",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_volume_backups_volume_id"), "volume_backups", ["volume_id"], unique=False
    )
    op.add_column("volumes", sa.Column("backup_id", TEXT, nullable=True))
