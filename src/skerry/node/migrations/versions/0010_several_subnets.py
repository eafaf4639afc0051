"""A share server can be on several subnets, and a subnet has metadata."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "share_servers",
        sa.Column("further_subnet_ids", sa.JSON(), nullable=False, server_default="[]"),
    )
    op.add_column("share_servers", sa.Column("new_subnet_id", TEXT, nullable=True))
    op.add_column(
        "share_subnets", sa.Column("metadata", sa.JSON(), nullable=False, server_default="{}")
    )
