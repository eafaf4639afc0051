"""Backup repository."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "backup_activities",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("node", TEXT, nullable=False),
        sa.Column("backup_id", TEXT, nullable=True),
        sa.Column("percent", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backup_activities")),
    )
    op.create_table(
        "backup_copies",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("tag", TEXT, nullable=False),
        sa.Column("backup_id", TEXT, nullable=True),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("source_id", TEXT, nullable=False),
        sa.Column("node", TEXT, nullable=False),
        sa.Column("repository", TEXT, nullable=False),
        sa.Column("snapshot", TEXT, nullable=True),
        sa.Column("form", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("added", sa.BigInteger(), nullable=False),
        sa.Column("is_discarded", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backup_copies")),
    )
    op.create_index(
        op.f("ix_backup_copies_backup_id"), "backup_copies", ["backup_id"], unique=False
    )
    op.create_index(
        op.f("ix_backup_copies_is_discarded"), "backup_copies", ["is_discarded"], unique=False
    )
    op.create_index(op.f("ix_backup_copies_kind"), "backup_copies", ["kind"], unique=False)
    op.create_index(op.f("ix_backup_copies_snapshot"), "backup_copies", ["snapshot"], unique=False)
    op.create_index(
        op.f("ix_backup_copies_source_id"), "backup_copies", ["source_id"], unique=False
    )
