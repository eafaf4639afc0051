"""Each node states its RPC version and its operations. Those of format 1 have neither."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "nodes", sa.Column("rpc_version", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.add_column("nodes", sa.Column("operations", sa.JSON(), nullable=False, server_default="[]"))
