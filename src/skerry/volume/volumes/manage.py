"""Managing a disk that an administrator has left in a pool, as a volume."""

from dataclasses import replace

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, boolean
from skerry.core.operations import operation, step
from skerry.placement.scheduler import choose
from skerry.storage.pools import GIB_UNIT
from skerry.volume.jobs import VolumeJob
from skerry.volume.manageable.lookup import DiskReference, find_pool, get_manageable_disk
from skerry.volume.manageable.steps import manage_disk, undo_manage
from skerry.volume.metadata import NameAndMetadata
from skerry.volume.quotas.enforce import require_volume_quota
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.scheduler.choose_pool import build_demand, choose_replica_pool
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_LIFECYCLE, VOLUME_TYPES, Volume
from skerry.volume.types.default_types import get_default_type
from skerry.volume.volumes.create import build_blank_volume


class ManageVolume(NameAndMetadata, kw_only=True):
    host: str
    ref: DiskReference
    volume_type: str | None = None
    availability_zone: str | None = None
    bootable: Flag = False


def manage_volume(ctx: Context[VolumeService], request: ManageVolume) -> Volume:
    """Check the quota, and that the pool suits the type. The data is there, so needs no space."""
    service, tx, pool = ctx.service, ctx.tx, find_pool(ctx.service, request.host)
    name, size = get_manageable_disk(ctx, pool, request.ref)
    volume_type = (
        VOLUME_TYPES.get(tx, ctx.caller, request.volume_type)
        if request.volume_type
        else get_default_type(tx, ctx.caller.project_id)
    )
    volume = structs.replace(
        build_blank_volume(ctx, volume_type, request, size),
        asked_zone=request.availability_zone,
        bootable=boolean(request.bootable, "bootable"),
        managed_from=name,
    )
    if volume.encryption_key:
        raise Invalid(f"The type {volume_type.name} is encrypted. Manage the disk, then retype it.")
    require_volume_quota(service, tx, volume)
    candidates = service.pools.candidates(tx)
    demand = replace(build_demand(service, tx, volume, candidates), amounts={GIB_UNIT: 0})
    only_that_pool = [each for each in candidates if each.name == pool]
    zone = choose(only_that_pool, demand, policy=service.policy).zone
    replica_pool = choose_replica_pool(service, tx, volume_type.id, pool)
    volume = structs.replace(volume, pool=pool, zone=zone, replica_pool=replica_pool)
    return service.engine.create(tx, manage_volume_operation, volume)


@operation(
    "volume.manage.v1",
    VOLUME_LIFECYCLE,
    during="managing",
    failed="error_managing",
    undo=undo_manage,
)
def manage_volume_operation(job: VolumeJob) -> None:
    manage_disk(job)
    mark_available(job)


@step
def mark_available(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        ensure_replica(job.service, tx, VOLUME_LIFECYCLE.settle(tx, volume, "available"))
