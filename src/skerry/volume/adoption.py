"""Managing disks that are already in a pool, and leaving others there."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.fields import Flag, boolean
from skerry.core.lifecycle import is_held
from skerry.placement.scheduler import choose
from skerry.storage.pools import GIB_UNIT, pool_name
from skerry.volume import creating, operations, orders, placing, quotas, snapshots, types, volumes
from skerry.volume.labels import Labelled
from skerry.volume.service import VolumeService
from skerry.volume.tables import SNAPSHOTS, VOLUME_TYPES, VOLUMES, Snapshot, Volume, changeable

Reference = dict[str, str] | str


class ManageVolume(Labelled, kw_only=True):
    host: str
    ref: Reference
    volume_type: str | None = None
    availability_zone: str | None = None
    bootable: Flag = False


class ManageSnapshot(Labelled, kw_only=True):
    volume_id: str
    ref: Reference


def pool_at(service: VolumeService, host: str) -> str:
    """Return the pool that a host names. A back end with one pool stands for it."""
    backend = orders.backend_at(service, host)
    pools = service.settings_of(backend).pools
    if (pool := pool_name(host) or (pools[0] if len(pools) == 1 else None)) not in pools:
        raise NotFound(f"The host must end in one of these pools: #{', #'.join(pools)}.")
    return f"{backend}#{pool}"


def manageable(ctx: Context[VolumeService], pool: str) -> Mapping[str, int]:
    return ctx.outside(lambda: ctx.service.driver(pool).manageable(pool_name(pool)))


def objections(
    ctx: Context[VolumeService], pool: str, names: Iterable[str]
) -> Mapping[str, str | None]:
    """Say of each of these `manageable` disks why it cannot be a volume as it is."""
    return ctx.outside(lambda: {name: _objection(ctx.service, pool, name) for name in names})


def _objection(service: VolumeService, pool: str, name: str) -> str | None:
    if (found := service.driver(pool).unmanaged_format(pool_name(pool), name)) == "raw":
        return None
    return (
        f"{name} is a {found} image, and a volume is a raw disk. Convert it with `qemu-img convert "
        "-O raw`. If it is a raw disk that holds an image, add 'source-format': 'raw' to 'ref'."
    )


def manage_volume(ctx: Context[VolumeService], request: ManageVolume) -> Volume:
    """The data is there already, so it needs no room. It does need quota, and a type that fits."""
    service, tx, pool = ctx.service, ctx.tx, pool_at(ctx.service, request.host)
    name, size = _find(ctx, pool, request.ref)
    volume_type = (
        VOLUME_TYPES.get(tx, ctx.caller, request.volume_type)
        if request.volume_type
        else types.default(tx, ctx.caller.project_id)
    )
    volume = structs.replace(
        creating.of_type(ctx, volume_type, request, size),
        asked_zone=request.availability_zone,
        bootable=boolean(request.bootable, "bootable"),
        managed_from=name,
    )
    quotas.admit_volume(service, tx, volume)
    candidates = service.pools.candidates(tx)
    demand = replace(placing.demand(service, tx, volume, candidates), amounts={GIB_UNIT: 0})
    own = choose([each for each in candidates if each.name == pool], demand, policy=service.policy)
    replica_pool = placing.replica_pool_for(service, tx, volume_type.id, pool)
    volume = structs.replace(volume, pool=pool, zone=own.zone, replica_pool=replica_pool)
    return service.engine.create(tx, operations.manage, volume)


def manage_snapshot(ctx: Context[VolumeService], request: ManageSnapshot) -> Snapshot:
    volume = changeable(ctx, request.volume_id)
    if volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool.")
    name, size = _find(ctx, volume.pool, request.ref)
    snapshot = structs.replace(snapshots.draft(ctx, volume, request, size), managed_from=name)
    return ctx.service.engine.create(ctx.tx, operations.manage_snapshot, snapshot)


def unmanage_volume(ctx: Context[VolumeService], volume_id: str) -> None:
    volumes.require_no_group(volume := changeable(ctx, volume_id))
    volumes.require_removable(ctx.service, ctx.tx, volume, "unmanaging", cascade=False)
    ctx.service.engine.start(ctx.tx, operations.unmanage, volume)


def unmanage_snapshot(ctx: Context[VolumeService], snapshot_id: str) -> None:
    snapshots.require_no_group(snapshot := ctx.owned(SNAPSHOTS, snapshot_id))
    snapshots.require_removable(ctx.service, ctx.tx, snapshot)
    ctx.service.engine.start(ctx.tx, operations.unmanage_snapshot, snapshot)


def _find(ctx: Context[VolumeService], pool: str, ref: Reference) -> tuple[str, int]:
    """Return the name and the size of an unmanaged disk."""
    name = ref if isinstance(ref, str) else ref.get("source-name") or ref.get("source-id")
    if not name:
        raise Invalid("'ref' must give the disk's file name as 'source-name'.")
    if (size := manageable(ctx, pool).get(name)) is None:
        raise Invalid(f"'ref' names {name}, which is not among the unmanaged disks of {pool}.")
    declared = None if isinstance(ref, str) else ref.get("source-format")
    if declared not in (None, "raw"):
        raise Invalid(f"Only a raw disk can be managed, and 'source-format' is {declared}.")
    if not declared and (reason := objections(ctx, pool, [name])[name]):
        raise Invalid(reason)
    for table in (VOLUMES, SNAPSHOTS):
        if table.first(ctx.tx, is_held(table), pool=pool, managed_from=name):
            raise Conflict(f"The disk {name} is already being managed.")
    return name, size
