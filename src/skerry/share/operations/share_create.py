from pathlib import Path

from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.core.operations import operation, step, waiting_step
from skerry.share.located import locate, store_exports
from skerry.share.operations.steps import ShareJob, discard_share, place
from skerry.share.tables import SERVERS, SHARE_LIFECYCLE, SHARES, SNAPSHOTS, ShareServer


def undo(job: ShareJob) -> None:
    discard_share(job)
    leave_pool(job)


@operation("share.create.v1", SHARE_LIFECYCLE, during="creating", failed="error", undo=undo)
def create_share(job: ShareJob) -> None:
    await_server(job)
    provision(job)


@waiting_step
def await_server(job: ShareJob) -> None:
    def server(tx: Transaction) -> ShareServer | None:
        return SERVERS.find(tx, job.record(tx).share_server_id or "")

    job.db.wait_until(lambda tx: not (found := server(tx)) or not found.operation_id)
    with job.db.read() as tx:
        if (found := server(tx)) and found.status != "active":
            raise DriverError(f"The share's server could not be built. {found.fault or ''}".strip())


@step
def provision(job: ShareJob) -> None:
    at = place(job)
    served = at.driver.create_share(at.share, _source(job), at.server)
    with job.write() as (tx, share):
        store_exports(tx, share.instance_id, served.export_paths)
        SHARE_LIFECYCLE.settle(tx, share, "available")


@step
def leave_pool(job: ShareJob) -> None:
    with job.write() as (tx, share):
        SHARES.update(tx, share, pool=None)


def _source(job: ShareJob) -> Path | None:
    with job.read() as (tx, share):
        if share.snapshot_id is None:
            return None
        snapshot = SNAPSHOTS.get(tx, share.snapshot_id)
        at = locate(job.service, tx, SHARES.get(tx, snapshot.share_id))
    return at.driver.snapshot_source(at.snapshot(snapshot), at.server)
