"""The row of a backup."""

from datetime import datetime

import sqlalchemy as sa

from skerry.core import quota
from skerry.core.lifecycle import Resource, is_held
from skerry.core.table import Table
from skerry.host.luks import Key
from skerry.storage.tables import LISTED
from skerry.volume.tables.volumes import VOLUMES


class Backup(Resource, frozen=True, kw_only=True):
    """It outlives its volume, so it holds all that a restore needs."""

    user_id: str
    name: str | None
    description: str | None
    metadata: dict[str, str]
    container: str | None
    zone: str | None
    size: int  # The volume's, in GiB.
    used_bytes: int = 0  # What is not holes.
    data_timestamp: datetime
    parent_id: str | None = None  # An incremental backup has one, but needs none of its data.
    # What it was made from, as that was then.
    volume_id: str
    volume_project_id: str | None = None  # An imported backup has none.
    snapshot_id: str | None
    type_id: str
    volume_name: str | None
    volume_description: str | None
    volume_metadata: dict[str, str]
    bootable: bool
    image_metadata: dict[str, str]
    encryption_key: Key | None
    # These are set while it is being made.
    pool: str | None = None  # Where the snapshot that it reads is.
    holds_source: bool = False  # Its volume or its snapshot is `backing-up`.


BACKUPS = Table(
    "volume_backups",
    Backup,
    "backup",
    indexes=[*LISTED, "volume_id", "parent_id"],
    charges=lambda row: quota.charge(
        "volume", row.project_id, {"backups": 1, "backup_gigabytes": row.size}
    ),
)

IS_READING_BACKUP = sa.and_(
    is_held(VOLUMES), (VOLUMES.c.status == "creating") | (VOLUMES.c.status == "restoring-backup")
)
"""Selects the volumes that are being filled from their `backup_id`, if they have one."""
