"""What creating and deleting a backup share: letting go of what it was reading."""

from skerry.core.database import Transaction
from skerry.core.operations import step
from skerry.volume.disks import DiskLocation, locate_disk_in
from skerry.volume.jobs import BackupJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    BACKUPS,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Backup,
    status_from_attachments,
)


def locate_snapshot(service: VolumeService, backup: Backup) -> DiskLocation:
    """Locate what a backup reads: the snapshot that was asked for, or its own temporary one."""
    assert backup.pool, "only a backup that is being made reads a snapshot"
    return locate_disk_in(service, backup.pool, backup.snapshot_id or backup.id, "snapshot")


def release_source(tx: Transaction, backup: Backup) -> Backup:
    """End `backing-up`, unless an administrator has reset it."""
    if not backup.holds_source:
        return backup
    if backup.snapshot_id:
        for snapshot in SNAPSHOTS.all(tx, id=backup.snapshot_id, status="backing-up"):
            SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available")
    elif volume := VOLUMES.first(tx, id=backup.volume_id, status="backing-up"):
        VOLUME_LIFECYCLE.move(tx, volume, status_from_attachments(tx, volume))
    return BACKUPS.update(tx, backup, holds_source=False)


def delete_own_snapshot(service: VolumeService, backup: Backup) -> None:
    if backup.pool and not backup.snapshot_id:
        locate_snapshot(service, backup).delete()


@step
def drop_snapshot(job: BackupJob) -> None:
    """The source is released first, so that it does not depend on the back end's answer."""
    with job.write() as (tx, backup):
        release_source(tx, backup)
    delete_own_snapshot(job.service, backup)
    with job.write() as (tx, backup):
        BACKUPS.update(tx, backup, pool=None)
