"""A share network has a status, and remembers the checks and changes of its security services."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "share_networks", sa.Column("status", TEXT, nullable=False, server_default="active")
    )
    op.add_column("share_networks", sa.Column("added_service_id", TEXT, nullable=True))
    op.add_column("share_networks", sa.Column("replaced_service_id", TEXT, nullable=True))
    op.add_column(
        "share_networks",
        sa.Column("security_service_checks", sa.JSON(), nullable=False, server_default="[]"),
    )
