"""A managed share instance may have clients without a rule, and lack features."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("shares", "share_replicas"):
        for column in ("other_clients", "lacks"):
            op.add_column(table, sa.Column(column, sa.JSON(), nullable=False, server_default="[]"))
