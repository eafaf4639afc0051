"""A share server can be the source or the destination of a migration."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("share_servers", sa.Column("task_state", TEXT, nullable=True))
    op.add_column("share_servers", sa.Column("source_server_id", TEXT, nullable=True))
    op.add_column(
        "share_servers",
        sa.Column("is_copy", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column(
        "share_servers", sa.Column("pools", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column(
        "share_servers", sa.Column("reserved", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column(
        "share_servers", sa.Column("progress", sa.BigInteger(), nullable=False, server_default="0")
    )
