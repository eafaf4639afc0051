"""Reverting a share to its latest snapshot."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, WrongStatus, as_invalid, translate_error
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share.instance_sync.state import schedule_sync
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.service import ShareService
from skerry.share.shares.lookup import (
    get_changeable_share,
    get_snapshot,
    require_feature,
)
from skerry.share.shares.resize import drop_wanted_size, restore_size, start_resize
from skerry.share.tables import (
    IS_VISIBLE_SNAPSHOT,
    SHARE_LIFECYCLE,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    Share,
)


class Revert(Struct):
    snapshot_id: str


def revert_share(ctx: Context[ShareService], share_id: str, snapshot_id: str) -> None:
    share = get_changeable_share(ctx, share_id)
    with as_invalid():
        snapshot = get_snapshot(ctx, snapshot_id)
    require_feature(share, "revert_to_snapshot_support")
    if snapshot.share_id != share.id:
        raise Invalid(f"Snapshot {snapshot.id} is not one of share {share.id}.")
    latest = SNAPSHOTS.all(ctx.tx, IS_VISIBLE_SNAPSHOT, share_id=share.id)[-1]
    if latest.id != snapshot.id:
        raise Conflict(f"A share can be reverted only to its latest snapshot, {latest.id}.")
    ctx.service.dependents.require_none(ctx.tx, share, Change.REPLACE)
    with translate_error(WrongStatus, Conflict):
        start_resize(ctx, share, snapshot.size, revert_share_operation)
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "restoring")


def _undo(job: ShareJob) -> None:
    free_snapshot(job)
    restore_size(job)


@operation(
    "share.revert.v1", SHARE_LIFECYCLE, during="reverting", failed="reverting_error", undo=_undo
)
def revert_share_operation(job: ShareJob) -> None:
    """Give the share the content and the size of its snapshot that is `restoring`."""
    refusable(restore, job, _release_claims)


@step
def restore(job: ShareJob) -> None:
    instance = active_instance(job)
    with job.read() as (tx, share):
        snapshots = SNAPSHOTS.all(tx, share_id=share.id, group_snapshot_id=None)
        if not snapshots or (snapshot := snapshots[-1]).status != "restoring":
            raise Invalid("The snapshot's status was changed before it could be restored.")
    resized = instance.share._replace(size_gib=snapshot.size)
    instance.driver.revert(instance.snapshot(snapshot)._replace(share=resized), instance.server)
    with job.write() as (tx, share):
        _mark_snapshot_available(tx, share.id)
        share = SHARE_LIFECYCLE.settle(tx, share, "available", size=snapshot.size, wanted_size=None)
        schedule_sync(tx, share)


@step
def free_snapshot(job: ShareJob) -> None:
    with job.write() as (tx, share):
        _mark_snapshot_available(tx, share.id)


def _release_claims(tx: Transaction, share: Share) -> None:
    _mark_snapshot_available(tx, share.id)
    drop_wanted_size(tx, share)


def _mark_snapshot_available(tx: Transaction, share_id: str) -> None:
    for snapshot in SNAPSHOTS.all(tx, share_id=share_id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available")
