"""Prior status."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("access_rules", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("images", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("servers", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("share_group_snapshots", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("share_groups", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("share_replicas", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("share_servers", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("share_snapshots", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("shares", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volume_attachments", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volume_group_snapshots", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volume_groups", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volume_replicas", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volume_snapshots", sa.Column("prior_status", TEXT, nullable=True))
    op.add_column("volumes", sa.Column("prior_status", TEXT, nullable=True))
