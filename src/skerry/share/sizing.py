"""Changing a share's size: extend, shrink, and revert to a snapshot."""

from collections import Counter
from dataclasses import replace

from msgspec import structs

from skerry.core import counters, quota
from skerry.core.context import Context
from skerry.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    OverQuota,
    WrongStatus,
    as_invalid,
    translate_error,
)
from skerry.core.operations import Operation
from skerry.core.quota import UNLIMITED
from skerry.placement.scheduler import Demand, choose
from skerry.share import operations, secondaries, shares, snapshots, specs
from skerry.share.service import ShareService
from skerry.share.statuses import SHARE_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import REPLICAS, SHARE_TYPES, SHARES, SNAPSHOTS, Share
from skerry.storage.pools import GIB_UNIT


def extend(ctx: Context[ShareService], share_id: str, size: int, *, force: bool = False) -> None:
    share = shares.get_own(ctx, share_id)
    if force:
        ctx.caller.require_admin("extend a share beyond its pool's room")
    SHARE_LIFECYCLE.require(share, "extending")
    if size <= share.size:
        raise Invalid(f"The new size must be more than the present one, {share.size} GiB.")
    require_allowed(ctx, share, size)
    _claim(ctx, share, size, operations.extend_share, force=force)


def shrink(ctx: Context[ShareService], share_id: str, size: int) -> None:
    share = shares.get_own(ctx, share_id)
    SHARE_LIFECYCLE.require(share, "shrinking")
    if size >= share.size:
        raise Invalid(f"The new size must be less than the present one, {share.size} GiB.")
    specs.require_size(SHARE_TYPES.table.get(ctx.tx, share.type_id).extra_specs, size)
    _claim(ctx, share, size, operations.shrink_share)


def revert(ctx: Context[ShareService], share_id: str, snapshot_id: str) -> None:
    share = shares.get_own(ctx, share_id)
    with as_invalid():
        snapshot = snapshots.get(ctx, snapshot_id)
    shares.require_feature(share, "revert_to_snapshot_support")
    if snapshot.share_id != share.id:
        raise Invalid(f"Snapshot {snapshot.id} is not one of share {share.id}.")
    latest = SNAPSHOTS.all(ctx.tx, snapshots.VISIBLE, share_id=share.id)[-1]
    if latest.id != snapshot.id:
        raise Conflict(f"A share can be reverted only to its latest snapshot, {latest.id}.")
    with translate_error(WrongStatus, Conflict):
        _claim(ctx, share, snapshot.size, operations.revert_share)
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "restoring")


def require_allowed(ctx: Context[ShareService], share: Share, size: int) -> None:
    specs.require_size(SHARE_TYPES.table.get(ctx.tx, share.type_id).extra_specs, size)
    for part in ({}, {"user": share.user_id}, {"type": share.type_id}):
        limits = ctx.service.quota.limits(ctx.tx, quota.scope_of(share.project_id, **part))
        if UNLIMITED != (most := limits["per_share_gigabytes"]) < size:
            raise Forbidden(f"The quota per_share_gigabytes is {most} GiB, less than {size}.")


def _claim(
    ctx: Context[ShareService],
    share: Share,
    size: int,
    operation: Operation[ShareService, Share],
    *,
    force: bool = False,
) -> None:
    """Start an operation, with the quota and the room that every instance then needs."""
    service, tx = ctx.service, ctx.tx
    if size > share.size:
        larger = structs.replace(share, wanted_size=size)
        growth = Counter(counters.difference(SHARES.charges(share), SHARES.charges(larger)))
        replicas = REPLICAS.all(tx, share_id=share.id)
        for replica in replicas:
            grown = REPLICAS.charges(structs.replace(replica, size=size))
            growth.update(counters.difference(REPLICAS.charges(replica), grown))
        with translate_error(
            OverQuota, Forbidden
        ):  # Manila answers 413 only for the replicas' quota.
            service.quota.admit(
                tx, {k: n for k, n in growth.items() if "replica" not in k.resource}
            )
        service.quota.admit(tx, growth)
        for pool in () if force else service.pools.candidates(tx):
            if pool.name in (share.pool, *(replica.pool for replica in replicas)):
                choose([replace(pool, outage=None)], Demand({GIB_UNIT: size - share.size}))
    shares.require_reachable(ctx, share)
    secondaries.follow(tx, service.engine.start(tx, operation, share, wanted_size=size))
