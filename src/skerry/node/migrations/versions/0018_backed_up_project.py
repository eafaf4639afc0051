"""The project of a backup's volume."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("volume_backups", sa.Column("volume_project_id", TEXT, nullable=True))
