from skerry.core.operations import operation, settle, waiting_step
from skerry.volume.operations.steps import GroupJob, await_parts
from skerry.volume.tables import GROUP_LIFECYCLE, VOLUMES


@operation("volume.group.create.v1", GROUP_LIFECYCLE, during="creating", failed="error")
def create_group(job: GroupJob) -> None:
    """Follow the volumes of a group that is made from another, or from a group snapshot."""
    await_volumes(job)
    settle(job, "available")


@waiting_step
def await_volumes(job: GroupJob) -> None:
    failed_or_making = VOLUMES.c.status.in_(["creating", "error"])
    await_parts(job, lambda tx: VOLUMES.all(tx, failed_or_making, group_id=job.id))
