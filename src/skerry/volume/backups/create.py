"""Creating a backup, of a snapshot or of a volume.

A volume is `backing-up` only until a temporary snapshot of it has been taken. The backup reads
that, so from then on the volume can be changed, or even deleted.
"""

from datetime import datetime
from typing import Annotated

from msgspec import Struct, structs

from skerry.backup.discard import discard
from skerry.backup.repositories.protocol import File
from skerry.backup.store import store
from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Text, boolean
from skerry.core.operations import operation, step
from skerry.core.table import new_id
from skerry.host import reflinks
from skerry.http.microversions import versioned
from skerry.placement.scheduler import require_zone
from skerry.volume import microversions as mv
from skerry.volume.backups.steps import (
    delete_own_snapshot,
    drop_snapshot,
    locate_snapshot,
    release_source,
)
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import BackupJob
from skerry.volume.metadata import Metadata
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.quotas.enforce import require_quota
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import require_backup_service
from skerry.volume.tables import (
    BACKUP_LIFECYCLE,
    BACKUPS,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Backup,
    Snapshot,
    Volume,
    get_changeable_volume,
)
from skerry.volume.volumes.sources import boot_fields


class NewBackup(Struct, kw_only=True):
    volume_id: str
    snapshot_id: str | None = None
    name: Text | None = None
    description: Text | None = None
    container: Text | None = None
    incremental: Flag | None = None
    force: Flag | None = None
    metadata: Annotated[Metadata | None, versioned(since=mv.BACKUP_METADATA)] = None
    availability_zone: Annotated[str | None, versioned(since=mv.BACKUP_ZONE)] = None


def create_backup(ctx: Context[VolumeService], new: NewBackup) -> Backup:
    service, tx, volume = ctx.service, ctx.tx, get_changeable_volume(ctx, new.volume_id)
    source = _hold_source(ctx, volume, new)
    assert source.pool, "what is usable is in a pool"
    require_backup_service(service, tx, source.pool)
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones)
    time, key = source.created_at if new.snapshot_id else tx.stamp(), volume.encryption_key
    is_incremental = boolean(new.incremental or False, "incremental")
    backup = Backup(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.name,
        description=new.description,
        metadata=new.metadata or {},
        container=new.container,
        zone=new.availability_zone or volume.zone,
        size=source.size,
        data_timestamp=time,
        parent_id=_find_parent(ctx, volume, time).id if is_incremental else None,
        volume_id=volume.id,
        volume_project_id=volume.project_id,
        snapshot_id=new.snapshot_id or None,
        type_id=volume.type_id,
        volume_name=volume.name,
        volume_description=volume.description,
        volume_metadata=volume.metadata,
        encryption_key=key and structs.replace(key, id=new_id()),
        pool=source.pool,
        holds_source=True,
        **boot_fields(source),
    )
    require_quota(service, tx, BACKUPS.charges(backup))
    return service.engine.create(tx, create_backup_operation, backup)


def _hold_source(ctx: Context[VolumeService], volume: Volume, new: NewBackup) -> Volume | Snapshot:
    force = boolean(new.force or False, "force")
    if new.snapshot_id:
        if (snapshot := ctx.owned(SNAPSHOTS, new.snapshot_id)).volume_id != volume.id:
            raise Invalid(f"Snapshot {snapshot.id} is not of volume {volume.id}.")
        return SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "backing-up")
    if volume.status == "in-use" and not force:
        raise Invalid(f"Volume {volume.id} is in-use, so a backup of it needs 'force'.")
    return VOLUME_LIFECYCLE.move(ctx.tx, volume, "backing-up")


def _find_parent(ctx: Context[VolumeService], volume: Volume, time: datetime) -> Backup:
    own = {"project_id": ctx.caller.project_id, "volume_id": volume.id, "status": "available"}
    if not (earlier := BACKUPS.all(ctx.tx, BACKUPS.c.data_timestamp < time, **own)):
        raise Invalid(f"An incremental backup needs an earlier backup of volume {volume.id}.")
    return max(earlier, key=lambda each: each.data_timestamp)


@step
def take_snapshot(job: BackupJob) -> None:
    with job.read() as (tx, backup):
        if backup.snapshot_id or not backup.holds_source:  # The second: this step has run before.
            return
        source = locate_disk(job.service, VOLUMES.get(tx, backup.volume_id))
    with quiesce_volumes(job.service, [backup.volume_id]):
        source.driver.create_snapshot(locate_snapshot(job.service, backup).disk, source.disk)
    with job.write() as (tx, backup):
        BACKUPS.update(tx, release_source(tx, backup), data_timestamp=tx.stamp())


@step
def store_snapshot(job: BackupJob) -> None:
    snapshot = locate_snapshot(job.service, job.current())
    path = snapshot.driver.backup_file(snapshot.disk)
    used_bytes = reflinks.allocated(path)
    with job.write() as (tx, backup):
        BACKUPS.update(tx, backup, used_bytes=used_bytes)
    store(job.service.backups, job, "volume", backup.volume_id, File(path))


@step
def finish(job: BackupJob) -> None:
    delete_own_snapshot(job.service, job.current())
    with job.write() as (tx, backup):
        BACKUP_LIFECYCLE.settle(tx, release_source(tx, backup), "available", pool=None)


@step
def discard_data(job: BackupJob) -> None:
    with job.write() as (tx, backup):
        discard(tx, backup.id)


def _undo(job: BackupJob) -> None:
    discard_data(job)
    drop_snapshot(job)


@operation(
    "volume.backup.create.v1", BACKUP_LIFECYCLE, during="creating", failed="error", undo=_undo
)
def create_backup_operation(job: BackupJob) -> None:
    take_snapshot(job)
    store_snapshot(job)
    finish(job)
