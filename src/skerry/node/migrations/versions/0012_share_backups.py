"""Share backups."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "share_backups",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("prior_status", TEXT, nullable=True),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("zone", TEXT, nullable=True),
        sa.Column("is_live", sa.Boolean(), nullable=False),
        sa.Column("was_restored", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["share_id"], ["shares.id"], name=op.f("fk_share_backups_share_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_share_backups")),
    )
    op.create_index(
        op.f("ix_share_backups_operation_id"), "share_backups", ["operation_id"], unique=False
    )
    op.create_index(
        op.f("ix_share_backups_project_id_created_at_id"),
        "share_backups",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(op.f("ix_share_backups_share_id"), "share_backups", ["share_id"], unique=False)
    op.add_column("shares", sa.Column("source_backup_id", TEXT, nullable=True))
    op.add_column(
        "shares", sa.Column("is_lost", sa.Boolean(), nullable=False, server_default=sa.false())
    )
