"""Copying a backup to a volume. The data waits in a staging disk until all of it has come."""

from skerry.backup.fetch import fetch_file
from skerry.volume.disks import DiskLocation, locate_disk, locate_staging_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.tables import BACKUPS, Backup, Volume


def stage_backup(job: VolumeJob) -> None:
    """Read the volume's backup into its pool. The volume's own disk is not touched."""
    _, backup, staging = _read_rows(job)
    staging.delete()
    staging.driver.create(staging.with_key(None).disk, backup.size)
    target = staging.driver.backup_file(staging.disk, backup.used_bytes)
    fetch_file(job.service.backups, job, backup.id, target, backup.used_bytes)


def move_in_backup(job: VolumeJob) -> None:
    """Make the staging disk the volume's, with the volume's size and key."""
    volume, _, staging = _read_rows(job)
    location = locate_disk(job.service, volume)
    location.driver.move_in(location.disk, staging.disk, volume.size, thick=volume.thick)


def _read_rows(job: VolumeJob) -> tuple[Volume, Backup, DiskLocation]:
    with job.read() as (tx, volume):
        backup = BACKUPS.get(tx, volume.backup_id or "")
    return volume, backup, locate_staging_disk(job.service, volume, backup.encryption_key)
