"""Bringing volumes back after `skerry recover` has restored the records.

A volume keeps its id, and is detached. One whose pool is on a disk that has survived is left as it
is.
"""

from collections.abc import Iterator
from operator import attrgetter

from skerry.backup.recover import NO_BACKUP, settle_backups
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.core.inventory import Holding
from skerry.core.operations import operation, step
from skerry.volume.backups.restore import drop_staging_disk, fetch_backup
from skerry.volume.disks import locate_disk
from skerry.volume.drivers.protocol import MissingDisk
from skerry.volume.jobs import VolumeJob
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    BACKUP_LIFECYCLE,
    BACKUPS,
    GROUP_SNAPSHOTS,
    REPLICAS,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    TRANSFERS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Backup,
    Snapshot,
    Volume,
)
from skerry.volume.volumes.copy_backup import move_in_backup
from skerry.volume.volumes.sources import boot_fields

_SET_WHILE_CHANGING = (
    *("wanted_size", "wanted_type_id", "upload_image_id", "migration_status"),
    *("other_pool", "other_key", "other_replica_pool"),
)


def holdings(service: VolumeService, tx: Transaction) -> Iterator[Holding]:
    pools = set(service.pools.own())
    volumes = VOLUMES.all(tx, VOLUMES.c.pool.is_not(None), role=None)
    backups = BACKUPS.grouped(tx, "volume_id", (volume.id for volume in volumes))
    for volume in volumes:
        own = _own_newest_first(volume, backups[volume.id])
        usable = [each.id for each in own if each.status != "error"]
        loss = (volume.fault or volume.status) if volume.is_lost else None
        yield Holding("volume", volume.id, volume.name, usable, loss, volume.pool not in pools)
    for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.pool.is_not(None)):
        yield Holding("volume snapshot", snapshot.id, snapshot.name)


def begin_recovery(service: VolumeService, tx: Transaction) -> None:
    """Count this node's volumes as lost.

    Their attachments go, or deleting a lost server could delete a volume that has come back.
    """
    pools = set(service.pools.own())
    settle_backups(tx, BACKUP_LIFECYCLE)
    for backup in BACKUPS.all(tx, BACKUPS.c.pool.is_not(None)):
        BACKUPS.update(tx, backup, pool=None, holds_source=False)
    for volume in VOLUMES.all(tx, pool=pools):
        for table in (ATTACHMENTS, TRANSFERS, REPLICAS):
            table.delete_all(tx, volume_id=volume.id)
        settled = dict.fromkeys(_SET_WHILE_CHANGING)
        VOLUME_LIFECYCLE.take_back(tx, volume, "error", is_lost=True, **settled)
    for snapshot in SNAPSHOTS.all(tx, pool=pools):
        status = "error" if snapshot.in_doubt else "available"
        SNAPSHOT_LIFECYCLE.take_back(tx, snapshot, status)


def recover_lost(service: VolumeService, tx: Transaction) -> None:
    for volume in VOLUMES.all(tx, is_lost=True, status="error"):
        service.engine.start(tx, recover_volume_operation, volume)


@operation(
    "volume.recover.v1", VOLUME_LIFECYCLE, during="creating", failed="error", undo=drop_staging_disk
)
def recover_volume_operation(job: VolumeJob) -> None:
    forget_lost_snapshots(job)
    if choose_backup(job):
        fetch_backup(job)
        move_in(job)
    finish(job)


@step
def forget_lost_snapshots(job: VolumeJob) -> None:
    """No backup holds a snapshot. A group snapshot goes with its last member."""
    with job.read() as (tx, volume):
        snapshots = SNAPSHOTS.all(tx, SNAPSHOTS.c.pool.is_not(None), volume_id=volume.id)
    for snapshot in (each for each in snapshots if not _has_disk(job.service, each)):
        with job.write() as (tx, _):
            SNAPSHOTS.delete_all(tx, id=snapshot.id)
            group = snapshot.group_snapshot_id
            if group and not SNAPSHOTS.first(tx, group_snapshot_id=group):
                GROUP_SNAPSHOTS.delete_all(tx, id=group)


@step
def choose_backup(job: VolumeJob) -> bool:
    """Note the newest backup in the volume's row. Return false if none is needed."""
    if _has_disk(job.service, job.current()):
        return False
    with job.write() as (tx, volume):
        if volume.role:  # It held an image, which is either restored or queued.
            VOLUME_LIFECYCLE.remove(tx, volume)
            return False
        available = BACKUPS.all(tx, volume_id=volume.id, status="available")
        if not (found := _own_newest_first(volume, available)):
            raise DriverError(NO_BACKUP)
        VOLUMES.update(tx, volume, backup_id=found[0].id, **boot_fields(found[0]))
    return True


@step
def move_in(job: VolumeJob) -> None:
    move_in_backup(job)


@step
def finish(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        volume = VOLUME_LIFECYCLE.settle(tx, volume, "available", is_lost=False)
        ensure_replica(job.service, tx, volume)


def _has_disk(service: VolumeService, record: Volume | Snapshot) -> bool:
    location = locate_disk(service, record)
    try:
        location.driver.local_path(location.disk)
    except MissingDisk:
        return False
    return True


def _own_newest_first(volume: Volume, backups: list[Backup]) -> list[Backup]:
    """Leave out those from before a transfer, which may have data that the giver had erased."""
    own = [e for e in backups if (e.volume_project_id or e.project_id) == volume.project_id]
    return sorted(own, key=attrgetter("data_timestamp"), reverse=True)
