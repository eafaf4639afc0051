"""Lost volumes."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "volumes", sa.Column("is_lost", sa.Boolean(), nullable=False, server_default=sa.false())
    )
