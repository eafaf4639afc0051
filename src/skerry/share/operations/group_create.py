from skerry.core.errors import DriverError
from skerry.core.lifecycle import is_held
from skerry.core.operations import Job, operation, waiting_step
from skerry.share.operations.steps import await_server
from skerry.share.service import ShareService
from skerry.share.statuses import GROUP_LIFECYCLE
from skerry.share.tables import SHARES, Group

GroupJob = Job[ShareService, Group]


@operation("share.group.create.v1", GROUP_LIFECYCLE, during="creating", failed="error")
def create_group(job: GroupJob) -> None:
    """The shares of a group from a snapshot are each made by an operation of their own."""
    await_server(job)
    await_shares(job)


@waiting_step
def await_shares(job: GroupJob) -> None:
    busy = is_held(SHARES)
    job.wait_for(lambda tx: SHARES.first(tx, busy, group_id=job.id))
    with job.write() as (tx, group):
        if failed := SHARES.first(tx, group_id=group.id, status="error"):
            raise DriverError(f"Share {failed.id} of the group could not be made. {failed.fault}")
        GROUP_LIFECYCLE.settle(tx, group, "available")
