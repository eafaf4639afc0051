from skerry.core.operations import operation, step
from skerry.share.drivers.protocol import Source
from skerry.share.located import Located, locate, source_for, store_exports
from skerry.share.operations.steps import ShareJob, await_server, discard_share
from skerry.share.statuses import SHARE_LIFECYCLE
from skerry.share.tables import SERVERS, SHARES, SNAPSHOTS


def undo(job: ShareJob) -> None:
    discard_share(job)
    leave_pool(job)


@operation("share.create.v1", SHARE_LIFECYCLE, during="creating", failed="error", undo=undo)
def create_share(job: ShareJob) -> None:
    while not provision(job):  # Most servers are ready, and waiting first would cost a commit.
        await_server(job)


@step
def provision(job: ShareJob) -> bool:
    """Return false, having done nothing, if the share's server is not ready."""
    with job.read() as (tx, share):
        server = SERVERS.find(tx, share.share_server_id or "")
        if server and (server.operation_id or server.status != "active"):
            return False
        at = locate(job.service, tx, share)
    served = at.driver.create_share(at.share, _source(job, at), at.server)
    with job.write() as (tx, share):
        store_exports(tx, share.instance_id, served.export_paths)
        SHARE_LIFECYCLE.settle(tx, share, "available")
    return True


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
