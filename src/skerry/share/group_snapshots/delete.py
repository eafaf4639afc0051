"""Deleting a group snapshot, with its members."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, WrongStatus, translate_error
from skerry.core.operations import operation, remove
from skerry.share.group_snapshots.steps import discard_members
from skerry.share.jobs import GroupSnapshotJob
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUP_SNAPSHOT_LIFECYCLE,
    GROUP_SNAPSHOTS,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
)


def delete_group_snapshot(
    ctx: Context[ShareService], snapshot_id: str, *, force: bool = False
) -> None:
    group_snapshot = ctx.owned(GROUP_SNAPSHOTS, snapshot_id)
    for member in SNAPSHOTS.all(ctx.tx, group_snapshot_id=group_snapshot.id):
        ctx.service.dependents.require_none(ctx.tx, member, Change.DELETE)
        SNAPSHOT_LIFECYCLE.reset(ctx.tx, member, "deleting")
    if force:
        group_snapshot = GROUP_SNAPSHOT_LIFECYCLE.reset(ctx.tx, group_snapshot, "error")
    with translate_error(WrongStatus, Conflict):
        ctx.service.engine.start(ctx.tx, delete_group_snapshot_operation, group_snapshot)


@operation(
    "share.group.snapshot.delete.v1", GROUP_SNAPSHOT_LIFECYCLE, during="deleting", failed="error"
)
def delete_group_snapshot_operation(job: GroupSnapshotJob) -> None:
    discard_members(job)
    remove(job)
