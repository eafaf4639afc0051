from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share import secondaries
from skerry.share.operations.steps import ShareJob, drop_wanted_size, keep_size, place
from skerry.share.statuses import SHARE_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import SNAPSHOTS, Share


def undo(job: ShareJob) -> None:
    free_snapshot(job)
    keep_size(job)


@operation(
    "share.revert.v1", SHARE_LIFECYCLE, during="reverting", failed="reverting_error", undo=undo
)
def revert_share(job: ShareJob) -> None:
    """The share takes the content and the size of its snapshot that is `restoring`."""
    refusable(restore, job, _release)


@step
def restore(job: ShareJob) -> None:
    at = place(job)
    with job.read() as (tx, share):
        own = SNAPSHOTS.all(tx, share_id=share.id, group_snapshot_id=None)
        if not own or (snapshot := own[-1]).status != "restoring":
            raise Invalid("The snapshot's status was changed before it could be restored.")
    resized = at.share._replace(size_gib=snapshot.size)
    at.driver.revert(at.snapshot(snapshot)._replace(share=resized), at.server)
    with job.write() as (tx, share):
        _mark_available(tx, share.id)
        share = SHARE_LIFECYCLE.settle(tx, share, "available", size=snapshot.size, wanted_size=None)
        secondaries.follow(tx, share)


@step
def free_snapshot(job: ShareJob) -> None:
    with job.write() as (tx, share):
        _mark_available(tx, share.id)


def _release(tx: Transaction, share: Share) -> None:
    _mark_available(tx, share.id)
    drop_wanted_size(tx, share)


def _mark_available(tx: Transaction, share_id: str) -> None:
    for snapshot in SNAPSHOTS.all(tx, share_id=share_id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available")
