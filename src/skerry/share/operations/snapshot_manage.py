from skerry.core.operations import operation, step
from skerry.share.located import store_exports
from skerry.share.operations.steps import SnapshotJob, place, record_access, release_snapshot
from skerry.share.tables import SNAPSHOT_LIFECYCLE


@operation(
    "share.snapshot.manage.v1",
    SNAPSHOT_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_snapshot,
)
def manage_snapshot(job: SnapshotJob) -> None:
    take_over(job)


@step
def take_over(job: SnapshotJob) -> None:
    at, snapshot = place(job), job.current()
    instance = at.snapshot(snapshot)
    served = at.backend.adopting().manage_existing_snapshot(
        instance, snapshot.location or "", snapshot.driver_options, at.server
    )
    with job.write() as (tx, snapshot):
        store_exports(tx, instance.id, served.export_paths)
        record_access(tx, snapshot, served.access)
        found = {"size": served.size_gib, "location": served.location}
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", **found)
