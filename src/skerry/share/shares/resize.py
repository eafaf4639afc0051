"""Extending and shrinking a share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from msgspec import Struct, structs

from skerry.core import counters
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid, OverQuota, translate_error
from skerry.core.fields import Flag, Positive
from skerry.core.operations import Operation, operation, step, stored_as
from skerry.core.refusals import refusable
from skerry.http.microversions import versioned
from skerry.placement.scheduler import Demand, choose
from skerry.share import microversions as mv
from skerry.share.extra_specs import require_size_in_range
from skerry.share.instance_sync.state import schedule_sync
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.service import ShareService
from skerry.share.shares.lookup import (
    get_changeable_share,
    require_reachable,
    require_size_allowed,
)
from skerry.share.tables import REPLICAS, SHARE_LIFECYCLE, SHARE_TYPES, SHARES, Replica, Share
from skerry.storage.pools import GIB_UNIT


class NewSize(Struct):
    new_size: Positive


class LargerSize(NewSize):
    force: Annotated[Flag, versioned(since=mv.FORCE_EXTEND, ignored=True)] = False


def extend_share(
    ctx: Context[ShareService], share_id: str, size: int, *, force: bool = False
) -> None:
    share = get_changeable_share(ctx, share_id)
    if force:
        ctx.caller.require_admin("extend a share beyond its pool's room")
    SHARE_LIFECYCLE.require(share, "extending")
    if size <= share.size:
        raise Invalid(f"The new size must be more than the present one, {share.size} GiB.")
    require_size_allowed(ctx, share, size)
    start_resize(ctx, share, size, extend_share_operation, force=force)


def shrink_share(ctx: Context[ShareService], share_id: str, size: int) -> None:
    share = get_changeable_share(ctx, share_id)
    SHARE_LIFECYCLE.require(share, "shrinking")
    if size >= share.size:
        raise Invalid(f"The new size must be less than the present one, {share.size} GiB.")
    require_size_in_range(SHARE_TYPES.table.get(ctx.tx, share.type_id).extra_specs, size)
    start_resize(ctx, share, size, shrink_share_operation)


def start_resize(
    ctx: Context[ShareService],
    share: Share,
    size: int,
    operation: Operation[ShareService, Share],
    *,
    force: bool = False,
) -> None:
    """Start an operation that changes a share's size, if there is quota and room for that.

    Its replicas grow with it, so they count too. With `force`, the pools' room is not checked.
    """
    service, tx = ctx.service, ctx.tx
    if size > share.size:
        replicas = REPLICAS.all(tx, share_id=share.id)
        _require_quota(ctx, share, replicas, size)
        for pool in () if force else service.pools.candidates(tx):
            if pool.name in (share.pool, *(replica.pool for replica in replicas)):
                choose([replace(pool, outage=None)], Demand({GIB_UNIT: size - share.size}))
    require_reachable(ctx, share)
    schedule_sync(tx, service.engine.start(tx, operation, share, wanted_size=size))


def _require_quota(
    ctx: Context[ShareService], share: Share, replicas: Iterable[Replica], size: int
) -> None:
    larger = structs.replace(share, wanted_size=size)
    growth = Counter(counters.difference(SHARES.charges(share), SHARES.charges(larger)))
    for replica in replicas:
        grown = REPLICAS.charges(structs.replace(replica, size=size))
        growth.update(counters.difference(REPLICAS.charges(replica), grown))
    # Manila answers 403 when the share's own quota is exceeded, and 413 for that of replicas.
    own = {account: n for account, n in growth.items() if "replica" not in account.resource}
    with translate_error(OverQuota, Forbidden):
        ctx.service.quota.admit(ctx.tx, own)
    ctx.service.quota.admit(ctx.tx, growth)


def drop_wanted_size(tx: Transaction, share: Share) -> None:
    """Give back the quota and the room that were claimed for a new size."""
    schedule_sync(tx, SHARES.update(tx, share, wanted_size=None))


@step
@stored_as("keep_size")
def restore_size(job: ShareJob) -> None:
    """Undo a resize: give the share, on its back end too, the size that its row has."""
    with job.write() as (tx, share):
        drop_wanted_size(tx, share)
    instance = active_instance(job)
    instance.driver.resize_share(instance.share, instance.server)


@operation(
    "share.extend.v1",
    SHARE_LIFECYCLE,
    during="extending",
    failed="extending_error",
    undo=restore_size,
)
def extend_share_operation(job: ShareJob) -> None:
    refusable(resize, job, drop_wanted_size)


@operation(
    "share.shrink.v1",
    SHARE_LIFECYCLE,
    during="shrinking",
    failed="shrinking_error",
    undo=restore_size,
)
def shrink_share_operation(job: ShareJob) -> None:
    refusable(resize, job, drop_wanted_size)


@step
def resize(job: ShareJob) -> None:
    instance, size = active_instance(job), job.current().wanted_size
    assert size
    instance.driver.resize_share(instance.share._replace(size_gib=size), instance.server)
    with job.write() as (tx, share):
        share = SHARE_LIFECYCLE.settle(tx, share, "available", size=size, wanted_size=None)
        schedule_sync(tx, share)
