from skerry.core.dependents import Change
from skerry.core.operations import operation, remove, step
from skerry.share.drivers.abilities import Grouping
from skerry.share.located import Located, locate, store_copy
from skerry.share.operations.steps import GroupSnapshotJob
from skerry.share.statuses import GROUP_SNAPSHOT_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import SHARES, SNAPSHOTS, Snapshot


def _members(job: GroupSnapshotJob) -> list[tuple[Snapshot, Located]]:
    with job.read() as (tx, whole):
        return [
            (member, locate(job.service, tx, SHARES.get(tx, member.share_id)))
            for member in SNAPSHOTS.all(tx, group_snapshot_id=whole.id)
        ]


@step
def discard_members(job: GroupSnapshotJob) -> None:
    members = _members(job)
    with job.read() as (tx, _):
        for member, _at in members:
            job.service.dependents.require_none(tx, member, Change.DELETE)
    for member, at in members:
        at.driver.delete_snapshot(at.snapshot(member), at.server)
    with job.write() as (tx, whole):
        SNAPSHOTS.delete_all(tx, group_snapshot_id=whole.id)


@operation(
    "share.group.snapshot.create.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=discard_members,
)
def create_group_snapshot(job: GroupSnapshotJob) -> None:
    take(job)


@operation(
    "share.group.snapshot.delete.v1", GROUP_SNAPSHOT_LIFECYCLE, during="deleting", failed="error"
)
def delete_group_snapshot(job: GroupSnapshotJob) -> None:
    discard_members(job)
    remove(job)


@step
def take(job: GroupSnapshotJob) -> None:
    members = _members(job)
    wanted = [at.snapshot(member) for member, at in members]
    if members and isinstance(driver := members[0][1].driver, Grouping):
        driver.snapshot_together(wanted, members[0][1].server)
    taken = [at.driver.create_snapshot(at.snapshot(member), at.server) for member, at in members]
    with job.write() as (tx, whole):
        for (member, at), served in zip(members, taken, strict=True):
            member = store_copy(tx, SNAPSHOTS.get(tx, member.id), at.share.id, served)
            SNAPSHOT_LIFECYCLE.move(tx, member, "available")
        GROUP_SNAPSHOT_LIFECYCLE.settle(tx, whole, "available")
