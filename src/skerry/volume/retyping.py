from collections import Counter
from dataclasses import replace
from typing import Literal

from msgspec import Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.counters import Account
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, NoValidHost
from skerry.core.lifecycle import is_held
from skerry.explain import decisions
from skerry.placement.scheduler import choose
from skerry.storage.pools import GIB_UNIT
from skerry.volume import operations, placing, quotas, specs, volumes
from skerry.volume.attachments import limits_of
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    LIFECYCLE,
    REPLICAS,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Volume,
    changeable,
)


class Retype(Struct):
    new_type: str
    migration_policy: Literal["never", "on-demand"] | None = None


def retype(ctx: Context[VolumeService], volume_id: str, request: Retype) -> None:
    service, tx, volume = ctx.service, ctx.tx, changeable(ctx, volume_id)
    new_type = VOLUME_TYPES.get(tx, ctx.caller, request.new_type)
    if volume.status != "in-use":
        LIFECYCLE.require(volume, "retyping")
    if new_type.id == volume.type_id:
        raise Invalid(f"Volume {volume.id} already has the type {new_type.name}.")
    if volume.other_pool and service.cluster.is_joined:
        raise Conflict(f"An earlier retype of volume {volume.id} waits for a node to clear up.")
    _require_undisturbed(ctx, volume)
    _admit(ctx, volume, new_type.id)
    after = structs.replace(
        volume,
        type_id=new_type.id,
        multiattach=specs.is_on(new_type.extra_specs, specs.MULTIATTACH),
        thick=specs.is_thick(new_type.extra_specs),
    )
    pool = _pool(ctx, volume, after, may_move=request.migration_policy == "on-demand")
    replica_pool = placing.replica_pool_for(service, tx, new_type.id, pool)
    if volume.status == "in-use":
        _retype_in_use(ctx, volume, structs.replace(after, replica_pool=replica_pool))
        return
    claims: dict[str, object] = {"wanted_type_id": new_type.id}
    if pool != volume.pool:
        claims |= {"other_pool": pool, "migration_status": "migrating"}
    if replica_pool != volume.replica_pool:
        claims |= {"other_replica_pool": replica_pool}
    service.engine.start(tx, operations.retype, volume, **claims)


def _require_undisturbed(ctx: Context[VolumeService], volume: Volume) -> None:
    volumes.require_no_group(volume)
    stays = volume.status == "in-use"  # Then only its row changes.
    attached = {each.id for each in ATTACHMENTS.all(ctx.tx, volume_id=volume.id) if stays}
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE, besides=attached)
    if volume.other_pool:
        raise Conflict(f"An earlier retype could not remove its copy of volume {volume.id}.")
    if REPLICAS.first(ctx.tx, is_held(REPLICAS), volume_id=volume.id):
        raise Conflict(f"Volume {volume.id} is being copied to its replica. Try again shortly.")


def _admit(ctx: Context[VolumeService], volume: Volume, type_id: str) -> None:
    """Its snapshots change type with it."""
    before: Counter[Account] = Counter(VOLUMES.charges(volume))
    after: Counter[Account] = Counter(VOLUMES.charges(structs.replace(volume, type_id=type_id)))
    for snapshot in SNAPSHOTS.all(ctx.tx, volume_id=volume.id):
        before.update(SNAPSHOTS.charges(snapshot))
        after.update(SNAPSHOTS.charges(structs.replace(snapshot, type_id=type_id)))
    quotas.admit(ctx.service, ctx.tx, after - before)


def _pool(ctx: Context[VolumeService], volume: Volume, after: Volume, *, may_move: bool) -> str:
    """Return the volume's own pool if that suits the new type, and otherwise the best other."""
    service, candidates = ctx.service, ctx.service.pools.candidates(ctx.tx)
    afresh = structs.replace(after, failed_pools=[], same_host=[], different_host=[])
    demand = placing.demand(service, ctx.tx, afresh, candidates)
    own = [each for each in candidates if each.name == volume.pool]
    try:
        staying = replace(demand, amounts={GIB_UNIT: 0})
        return choose(own, staying, policy=service.policy).name
    except NoValidHost as error:
        if why := _why_not_moved(ctx, volume, may_move=may_move):
            raise Invalid(f"The new type needs another pool, but {why}. {error}") from None
    others = [each for each in candidates if each.name != volume.pool]
    return decisions.choose(ctx.tx, volume.id, others, demand, policy=service.policy).name


def _why_not_moved(ctx: Context[VolumeService], volume: Volume, *, may_move: bool) -> str | None:
    if not may_move:
        return "'migration_policy' is not on-demand"
    if volume.status == "in-use":
        return "a volume cannot move while it is attached"
    return "the volume has snapshots" if SNAPSHOTS.first(ctx.tx, volume_id=volume.id) else None


def _retype_in_use(ctx: Context[VolumeService], volume: Volume, after: Volume) -> None:
    """Nothing may change that its users were told of, or that needs work on its disk."""

    def traits(each: Volume) -> dict[str, object]:
        return {
            "QoS limits": limits_of(ctx.tx, each),
            "multiattach": each.multiattach,
            "provisioning": each.thick,
            "replication": each.replica_pool,
        }

    for name, trait in traits(volume).items():
        if trait != traits(after)[name]:
            raise Invalid(f"Volume {volume.id} must be detached for a type with other {name}.")
    for snapshot in SNAPSHOTS.all(ctx.tx, volume_id=volume.id):
        SNAPSHOTS.update(ctx.tx, snapshot, type_id=after.type_id)
    events.emit(ctx.tx, "volume.retype.end", VOLUMES.update(ctx.tx, volume, type_id=after.type_id))
