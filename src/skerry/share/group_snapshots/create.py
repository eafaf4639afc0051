"""Taking a snapshot of a share group."""

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, as_invalid
from skerry.core.fields import Text
from skerry.core.operations import operation, step
from skerry.share.driver_values import store_snapshot_copy
from skerry.share.drivers.abilities import Grouping
from skerry.share.group_snapshots.steps import discard_members, members_on_backend
from skerry.share.jobs import GroupSnapshotJob
from skerry.share.service import ShareService
from skerry.share.snapshots.create import snapshot_row
from skerry.share.tables import (
    GROUP_SNAPSHOT_LIFECYCLE,
    GROUP_SNAPSHOTS,
    GROUPS,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    GroupSnapshot,
)
from skerry.storage.name_fields import Described


class NewGroupSnapshot(Struct):
    share_group_id: str
    name: Text | None = None
    description: Text | None = None


def create_group_snapshot(ctx: Context[ShareService], new: NewGroupSnapshot) -> GroupSnapshot:
    with as_invalid():
        group = ctx.owned(GROUPS, new.share_group_id)
    if group.status != "available":
        raise Conflict(f"Share group {group.id} is {group.status}, and must be available.")
    group_snapshot = GroupSnapshot(
        project_id=group.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.name,
        description=new.description,
        group_id=group.id,
    )
    ctx.service.quota.admit(ctx.tx, GROUP_SNAPSHOTS.charges(group_snapshot))
    group_snapshot = ctx.service.engine.create(
        ctx.tx, create_group_snapshot_operation, group_snapshot
    )
    for share in SHARES.all(ctx.tx, group_id=group.id, purge_at=None):
        if share.status != "available":
            raise Conflict(
                f"Share {share.id} of the group is {share.status}, and must be available."
            )
        member = snapshot_row(ctx, share, Described())
        SNAPSHOTS.insert(ctx.tx, structs.replace(member, group_snapshot_id=group_snapshot.id))
    return group_snapshot


@operation(
    "share.group.snapshot.create.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=discard_members,
)
def create_group_snapshot_operation(job: GroupSnapshotJob) -> None:
    take(job)


@step
def take(job: GroupSnapshotJob) -> None:
    """Take all the snapshots, together if the driver can.

    `create_snapshot` is safe to repeat, so after `snapshot_together` it only describes each.
    """
    members = members_on_backend(job)
    wanted = [instance.snapshot(member) for member, instance in members]
    if members and isinstance(driver := members[0][1].driver, Grouping):
        driver.snapshot_together(wanted, members[0][1].server)
    taken = [
        instance.driver.create_snapshot(instance.snapshot(member), instance.server)
        for member, instance in members
    ]
    with job.write() as (tx, group_snapshot):
        for (member, instance), served in zip(members, taken, strict=True):
            member = store_snapshot_copy(
                tx, SNAPSHOTS.get(tx, member.id), instance.share.id, served
            )
            SNAPSHOT_LIFECYCLE.move(tx, member, "available")
        GROUP_SNAPSHOT_LIFECYCLE.settle(tx, group_snapshot, "available")
