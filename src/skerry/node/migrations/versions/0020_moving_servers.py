"""Live migration, evacuation and draining a node."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# A migration that exists takes these from its action, which was stored just before it.
_FROM_ACTION = """
    UPDATE server_migrations SET {column} = COALESCE((
        SELECT {value} FROM server_actions AS asked
        WHERE asked.server_id = server_migrations.server_id
            AND asked.name IN ('resize', 'migrate')
            AND asked.created_at <= server_migrations.created_at
        ORDER BY asked.created_at DESC LIMIT 1
    ), {column})
"""
_VALUES = {
    "project_id": "asked.project_id",
    "user_id": "asked.user_id",
    "kind": "CASE asked.name WHEN 'resize' THEN 'resize' ELSE 'migration' END",
}


def upgrade() -> None:
    op.create_table(
        "forced_down_compute_hosts",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_forced_down_compute_hosts")),
    )
    op.create_table(
        "node_drains",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("project_id", TEXT, nullable=False),
        sa.Column("user_id", TEXT, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("any_zone", sa.Boolean(), nullable=False),
        sa.Column("moves", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_node_drains")),
    )
    op.add_column("guests", sa.Column("connections", sa.JSON(none_as_null=True), nullable=True))
    op.add_column(
        "guests", sa.Column("evacuated", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "nodes", sa.Column("halted", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "nodes", sa.Column("fenced", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "server_migrations", sa.Column("project_id", TEXT, nullable=False, server_default="")
    )
    op.add_column(
        "server_migrations", sa.Column("user_id", TEXT, nullable=False, server_default="")
    )
    op.add_column(
        "server_migrations", sa.Column("kind", TEXT, nullable=False, server_default="migration")
    )
    op.add_column("server_migrations", sa.Column("wanted_end", TEXT, nullable=True))
    op.add_column(
        "server_migrations", sa.Column("progress", sa.JSON(), nullable=False, server_default="{}")
    )
    op.add_column("volume_attachments", sa.Column("second_link_node", TEXT, nullable=True))
    for column, value in _VALUES.items():
        op.execute(_FROM_ACTION.format(column=column, value=value))
