from skerry.core.operations import operation, step
from skerry.share.drivers.protocol import Source
from skerry.share.located import Located, locate, source_for, store_exports
from skerry.share.operations.steps import ShareJob, await_server, discard_share, place
from skerry.share.statuses import SHARE_LIFECYCLE
from skerry.share.tables import SHARES, SNAPSHOTS


def undo(job: ShareJob) -> None:
    discard_share(job)
    leave_pool(job)


@operation("share.create.v1", SHARE_LIFECYCLE, during="creating", failed="error", undo=undo)
def create_share(job: ShareJob) -> None:
    await_server(job)
    provision(job)


@step
def provision(job: ShareJob) -> None:
    at = place(job)
    served = at.driver.create_share(at.share, _source(job, at), at.server)
    with job.write() as (tx, share):
        store_exports(tx, share.instance_id, served.export_paths)
        SHARE_LIFECYCLE.settle(tx, share, "available")


@step
def leave_pool(job: ShareJob) -> None:
    with job.write() as (tx, share):
        SHARES.update(tx, share, pool=None)


def _source(job: ShareJob, reader: Located) -> Source | None:
    with job.read() as (tx, share):
        if share.snapshot_id is None:
            return None
        snapshot = SNAPSHOTS.get(tx, share.snapshot_id)
        at = locate(job.service, tx, SHARES.get(tx, snapshot.share_id))
    path = at.driver.snapshot_source(at.snapshot(snapshot), at.server)
    return source_for(job.service, reader, at, Source(path))
