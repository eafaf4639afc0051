"""Server interfaces and shares."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "server_interfaces",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("operation_id", TEXT, nullable=True),
        sa.Column("fault", TEXT, nullable=True),
        sa.Column("prior_status", TEXT, nullable=True),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("tag", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_interfaces")),
    )
    op.create_index(
        op.f("ix_server_interfaces_operation_id"),
        "server_interfaces",
        ["operation_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_server_interfaces_server_id"), "server_interfaces", ["server_id"], unique=False
    )
    op.create_table(
        "server_shares",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("server_id", TEXT, nullable=False),
        sa.Column("share_id", TEXT, nullable=False),
        sa.Column("tag", TEXT, nullable=False),
        sa.Column("lock_id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_server_shares")),
        sa.UniqueConstraint(
            "server_id", "share_id", name=op.f("uq_server_shares_server_id_share_id")
        ),
    )
    op.create_index(op.f("ix_server_shares_share_id"), "server_shares", ["share_id"], unique=False)
