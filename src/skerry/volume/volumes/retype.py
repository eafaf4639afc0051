"""Retyping a volume, which copies it if the new type needs another pool or another encryption."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from msgspec import Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.counters import Account
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, NoValidHost, SkerryError
from skerry.core.lifecycle import is_held
from skerry.core.operations import attempt, operation, settle, step, stored_as
from skerry.core.periodic import Task
from skerry.core.service import require_no_dependents
from skerry.core.table import Condition
from skerry.explain import decisions
from skerry.placement.scheduler import Candidate, choose
from skerry.storage.pools import GIB_UNIT, backend_name
from skerry.volume.disks import delete_other_disks, locate_disk, locate_disk_in, locate_other_disk
from skerry.volume.drivers.protocol import MissingDisk
from skerry.volume.extra_specs import is_multiattach, is_replicated, is_thick
from skerry.volume.jobs import VolumeJob
from skerry.volume.quotas.enforce import require_quota
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.replicas.delete import delete_replica
from skerry.volume.scheduler.choose_pool import build_move_demand, choose_replica_pool
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    REPLICAS,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUME_TYPES,
    VOLUMES,
    Volume,
    get_changeable_volume,
)
from skerry.volume.types.encryption import control_location_of, key_for
from skerry.volume.types.qos_specs import io_limits_of
from skerry.volume.volumes.lookup import require_no_group
from skerry.volume.volumes.steps import fail_and_keep_usable


class Retype(Struct):
    new_type: str
    migration_policy: Literal["never", "on-demand"] | None = None


def retype_volume(ctx: Context[VolumeService], volume_id: str, request: Retype) -> None:
    service, tx, volume = ctx.service, ctx.tx, get_changeable_volume(ctx, volume_id)
    new_type = VOLUME_TYPES.get(tx, ctx.caller, request.new_type)
    if volume.status != "in-use":
        VOLUME_LIFECYCLE.require(volume, "retyping")
    if new_type.id == volume.type_id:
        raise Invalid(f"Volume {volume.id} already has the type {new_type.name}.")
    require_movable(ctx, volume)
    _require_quota_of_type(ctx, volume, new_type.id)
    retyped = structs.replace(
        volume,
        type_id=new_type.id,
        multiattach=is_multiattach(new_type.extra_specs),
        thick=is_thick(new_type.extra_specs),
        encryption_key=key_for(tx, new_type, volume.encryption_key),
    )
    obstacle = _reason_not_to_copy(tx, volume, may_migrate=request.migration_policy == "on-demand")
    has_new_key = retyped.encryption_key != volume.encryption_key
    if has_new_key and obstacle:
        raise Invalid(f"The new type has another encryption, which takes a copy, but {obstacle}.")
    pool = _choose_pool(ctx, retyped, obstacle, needs_copy=has_new_key)
    replica_pool = choose_replica_pool(service, tx, new_type.id, pool)
    if volume.status == "in-use":
        _retype_in_use(tx, volume, structs.replace(retyped, replica_pool=replica_pool))
        return
    changes: dict[str, object] = {"wanted_type_id": new_type.id}
    if pool != volume.pool or has_new_key:
        changes |= {"other_pool": pool, "other_key": retyped.encryption_key}
        changes |= {"migration_status": "migrating"}
    if replica_pool != volume.replica_pool:
        changes |= {"other_replica_pool": replica_pool}
    service.engine.start(tx, retype_volume_operation, volume, **changes)


def require_movable(ctx: Context[VolumeService], volume: Volume) -> None:
    if volume.other_pool and ctx.service.cluster.is_joined:
        raise Conflict(
            f"An earlier retype or migration of volume {volume.id} waits for a node to clear up."
        )
    require_no_group(volume)
    in_use = volume.status == "in-use"  # Then only its row changes, which harms no attachment.
    unharmed = {each.id for each in ATTACHMENTS.all(ctx.tx, volume_id=volume.id) if in_use}
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE, besides=unharmed)
    if volume.other_pool:
        raise Conflict(
            f"An earlier retype or migration could not remove its copy of volume {volume.id}."
        )
    if REPLICAS.first(ctx.tx, is_held(REPLICAS), volume_id=volume.id):
        raise Conflict(f"Volume {volume.id} is being copied to its replica. Try again shortly.")


def pools_with_disk(
    ctx: Context[VolumeService], volume: Volume, candidates: Sequence[Candidate]
) -> dict[str, str]:
    """Veto the pools of other nodes that may have a volume's disk already.

    Two nodes may have mounted one directory. A move would then overwrite the disk, and delete it.
    """
    service, node = ctx.service, locate_disk(ctx.service, volume).backend.node
    places = {each.name: locate_disk_in(service, each.name, volume.id) for each in candidates}
    asked = {k: v for k, v in places.items() if v.backend.node != node and not v.backend.outage}

    def ask() -> dict[str, str]:
        vetoes = {}
        for pool, place in asked.items():
            try:
                with suppress(MissingDisk):
                    place.driver.local_path(place.disk)
                    vetoes[pool] = "already has a disk with the volume's id"
            except SkerryError:
                vetoes[pool] = "cannot be read"
        return vetoes

    return ctx.outside(ask) if asked else {}


def _require_quota_of_type(ctx: Context[VolumeService], volume: Volume, type_id: str) -> None:
    """Check the new type's quota for the volume and for its snapshots, which are retyped too."""
    before: Counter[Account] = Counter(VOLUMES.charges(volume))
    after: Counter[Account] = Counter(VOLUMES.charges(structs.replace(volume, type_id=type_id)))
    for snapshot in SNAPSHOTS.all(ctx.tx, volume_id=volume.id):
        before.update(SNAPSHOTS.charges(snapshot))
        after.update(SNAPSHOTS.charges(structs.replace(snapshot, type_id=type_id)))
    require_quota(ctx.service, ctx.tx, after - before)


def _choose_pool(
    ctx: Context[VolumeService], volume: Volume, obstacle: str | None, *, needs_copy: bool
) -> str:
    """Return the volume's own pool if that suits its new type, and otherwise the best other."""
    service, candidates = ctx.service, ctx.service.pools.candidates(ctx.tx)
    demand = build_move_demand(service, ctx.tx, volume, candidates)
    own = [each for each in candidates if each.name == volume.pool]
    in_place = demand if needs_copy else replace(demand, amounts={GIB_UNIT: 0})
    try:
        return choose(own, in_place, policy=service.policy).name
    except NoValidHost as error:
        if obstacle:
            raise Invalid(f"The new type needs another pool, but {obstacle}. {error}") from None
    others = [each for each in candidates if each.name != volume.pool]
    demand = replace(demand, vetoes={**pools_with_disk(ctx, volume, others), **demand.vetoes})
    return decisions.choose(ctx.tx, volume.id, others, demand, policy=service.policy).name


def _reason_not_to_copy(tx: Transaction, volume: Volume, *, may_migrate: bool) -> str | None:
    if not may_migrate:
        return "'migration_policy' is not on-demand"
    if volume.status == "in-use":
        return "a volume cannot move while it is attached"
    return "the volume has snapshots" if SNAPSHOTS.first(tx, volume_id=volume.id) else None


def _retype_in_use(tx: Transaction, volume: Volume, retyped: Volume) -> None:
    """Change only the rows. Refuse a change that consumers would notice, or that needs the disk."""

    def features(each: Volume) -> dict[str, object]:
        return {
            "QoS limits": io_limits_of(tx, each),
            "multiattach": each.multiattach,
            "provisioning": each.thick,
            "replication": each.replica_pool,
            "control_location": control_location_of(tx, each),
        }

    before, after = features(volume), features(retyped)
    for name in before:
        if before[name] != after[name]:
            raise Invalid(f"Volume {volume.id} must be detached for a type with other {name}.")
    _retype_snapshots(tx, volume, retyped.type_id)
    events.emit(tx, "volume.retype.end", VOLUMES.update(tx, volume, type_id=retyped.type_id))


def _retype_snapshots(tx: Transaction, volume: Volume, type_id: str) -> None:
    for snapshot in SNAPSHOTS.all(tx, volume_id=volume.id):
        SNAPSHOTS.update(tx, snapshot, type_id=type_id)


@step
def prepare(job: VolumeJob) -> None:
    """Copy the disk if it gets a new pool or key, and allocate it if the new type is thick."""
    require_no_dependents(job, Change.REPLACE)
    with job.read() as (tx, volume):
        new_type = VOLUME_TYPES.table.get(tx, volume.wanted_type_id or volume.type_id)
    target = source = locate_disk(job.service, volume)
    if volume.other_pool:
        target = locate_other_disk(job.service, volume)
        target.copy_from(source)
    target.driver.extend(target.disk, volume.size, thick=is_thick(new_type.extra_specs))


@step
def switch(job: VolumeJob) -> None:
    """Give the row its new type and pools. `other_pool` then names the pool that it has left."""
    with job.write() as (tx, volume):
        if (type_id := volume.wanted_type_id) is None:  # This step has run before.
            return
        extra_specs = VOLUME_TYPES.table.get(tx, type_id).extra_specs
        changes: dict[str, object] = {
            "multiattach": is_multiattach(extra_specs),
            "thick": is_thick(extra_specs),
        }
        if volume.other_pool:
            changes |= {
                "pool": volume.other_pool,
                "other_pool": volume.pool,
                "encryption_key": volume.other_key,
                "other_key": volume.encryption_key,
                "zone": job.service.pools.backend(volume.other_pool).zone,
                "migration_status": "success",
            }
        if volume.other_replica_pool or not is_replicated(extra_specs):
            changes |= {
                "replica_pool": volume.other_replica_pool,
                "other_replica_pool": volume.replica_pool,
            }
        VOLUMES.update(tx, volume, type_id=type_id, wanted_type_id=None, **changes)
        _retype_snapshots(tx, volume, type_id)


@step
@stored_as("tidy")
def delete_unused_copies(job: VolumeJob) -> None:
    """Delete the new copies if the switch has not happened, and the old ones if it has."""
    volume = job.current()
    has_switched = volume.other_pool and volume.migration_status == "success"
    is_replica_stale = has_switched and volume.other_key != volume.encryption_key
    delete_replica(job, unless_in=None if is_replica_stale else volume.replica_pool)
    is_left = False
    if volume.other_pool:
        unused = locate_other_disk(job.service, volume)
        if job.service.cluster.is_down(unused.backend.node):
            is_left = True  # `retype_cleanup_tasks` deletes it later.
        elif not unused.is_same_file(locate_disk(job.service, volume)):
            delete_other_disks(job.service, volume)
    with job.write() as (tx, volume):
        changes: dict[str, object] = {"wanted_type_id": None, "other_replica_pool": None}
        if not is_left:
            changes |= {"other_pool": None, "other_key": None}
        if volume.migration_status == "migrating":
            changes["migration_status"] = "error"
        ensure_replica(job.service, tx, VOLUMES.update(tx, volume, **changes))


@operation(
    "volume.retype.v1",
    VOLUME_LIFECYCLE,
    during="retyping",
    failed="error",
    undo=delete_unused_copies,
)
def retype_volume_operation(job: VolumeJob) -> None:
    failure = attempt(prepare, job) or attempt(switch, job)
    delete_unused_copies(job)
    if failure:
        fail_and_keep_usable(job, failure)
    else:
        settle(job, "available")


def retype_cleanup_tasks(service: VolumeService) -> Iterator[Task]:
    """Yield a task for each unused copy that a retype left on this node while it was down."""
    has_leftover = VOLUMES.c.other_pool.in_([*service.pools.own(), *service.pools.gone()])
    with service.db.read() as tx:
        volumes = VOLUMES.all(tx, has_leftover, operation_id=None)
    for volume in volumes:
        yield Task(
            f"drop the former copy of volume {volume.id}",
            partial(_delete_leftover, service, volume.id, has_leftover),
            backend_name(volume.other_pool or ""),
            volume.project_id,
        )


def _delete_leftover(service: VolumeService, volume_id: str, has_leftover: Condition) -> None:
    with service.engine.locks.hold(volume_id):
        with service.db.read() as tx:
            volume = VOLUMES.first(tx, has_leftover, id=volume_id, operation_id=None)
        if volume and volume.other_pool:
            delete_other_disks(service, volume)
            with service.db.write() as tx:
                for current in VOLUMES.all(tx, has_leftover, id=volume_id, wanted_type_id=None):
                    VOLUMES.update(tx, current, other_pool=None, other_key=None)
