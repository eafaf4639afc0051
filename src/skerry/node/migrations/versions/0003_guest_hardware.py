"""Servers store their hardware. Those that exist are given what format 1 gave every guest."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# Their images' properties and their flavors' extra specs had no effect, and must not gain one.
FORMAT_1_HARDWARE = {
    "hw_machine_type": "pc",
    "hw_firmware_type": "bios",
    "hw_disk_bus": "virtio",
    "hw_cdrom_bus": "ide",
    "hw_vif_model": "virtio",
    "hw_video_model": "none",
    "hw_pointer_model": "ps2mouse",
    "img_config_drive": "mandatory",
}


def upgrade() -> None:
    added = {"hardware_properties": FORMAT_1_HARDWARE, "hardware_specs": {}, "local_mappings": []}
    for table in ("servers", "guests"):
        for name, value in added.items():
            column = sa.Column(name, sa.JSON(), nullable=False, server_default=json.dumps(value))
            op.add_column(table, column)
    op.add_column("volume_attachments", sa.Column("disk_bus", TEXT, nullable=True))
    op.add_column(
        "volume_attachments",
        sa.Column("is_cdrom", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("volume_attachments", sa.Column("boot_index", sa.BigInteger(), nullable=True))
    op.create_table(
        "shelved_nvram",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shelved_nvram")),
    )
