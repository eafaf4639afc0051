"""Samples of use, and messages that concern a second resource or only warn."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "usage_series",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("samples", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_usage_series")),
    )
    op.add_column("messages", sa.Column("related_id", TEXT, nullable=True))
    op.add_column(
        "messages", sa.Column("is_warning", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_index(op.f("ix_messages_related_id"), "messages", ["related_id"], unique=False)
    op.create_index(op.f("ix_messages_resource_id"), "messages", ["resource_id"], unique=False)
