"""Volume encryption."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "volume_encryption_types",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("type_id", TEXT, nullable=False),
        sa.Column("provider", TEXT, nullable=False),
        sa.Column("control_location", TEXT, nullable=False),
        sa.Column("cipher", TEXT, nullable=True),
        sa.Column("key_size", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["type_id"], ["volume_types.id"], name=op.f("fk_volume_encryption_types_type_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_volume_encryption_types")),
        sa.UniqueConstraint("type_id", name=op.f("uq_volume_encryption_types_type_id")),
    )
    op.create_index(
        op.f("ix_volume_encryption_types_type_id"),
        "volume_encryption_types",
        ["type_id"],
        unique=False,
    )
    op.add_column("volumes", sa.Column("encryption_key", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("volumes", sa.Column("other_key", sa.JSON(none_as_null=True), nullable=True))
