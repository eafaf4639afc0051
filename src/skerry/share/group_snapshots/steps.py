"""What creating and deleting a group snapshot both do on a back end."""

from skerry.core.dependents import Change
from skerry.core.operations import step
from skerry.share.driver_values import BackendInstance, backend_instance
from skerry.share.jobs import GroupSnapshotJob
from skerry.share.tables import SHARES, SNAPSHOTS, Snapshot


def members_on_backend(job: GroupSnapshotJob) -> list[tuple[Snapshot, BackendInstance]]:
    """Return each member of the group snapshot, with the active instance of its share."""
    with job.read() as (tx, group_snapshot):
        return [
            (member, backend_instance(job.service, tx, SHARES.get(tx, member.share_id)))
            for member in SNAPSHOTS.all(tx, group_snapshot_id=group_snapshot.id)
        ]


@step
def discard_members(job: GroupSnapshotJob) -> None:
    """Delete every member's data and row, but only if none of them is in use."""
    members = members_on_backend(job)
    with job.read() as (tx, _group_snapshot):
        for member, _ in members:
            job.service.dependents.require_none(tx, member, Change.DELETE)
    for member, instance in members:
        instance.driver.delete_snapshot(instance.snapshot(member), instance.server)
    with job.write() as (tx, group_snapshot):
        SNAPSHOTS.delete_all(tx, group_snapshot_id=group_snapshot.id)
