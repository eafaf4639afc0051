from skerry.core.operations import operation, remove, waiting_step
from skerry.core.refusals import refusable
from skerry.volume.operations.steps import GroupJob, await_parts
from skerry.volume.tables import GROUP_LIFECYCLE, VOLUMES


@operation("volume.group.delete.v1", GROUP_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_group(job: GroupJob) -> None:
    refusable(await_volumes, job)
    remove(job)


@waiting_step
def await_volumes(job: GroupJob) -> None:
    await_parts(job, lambda tx: VOLUMES.all(tx, group_id=job.id))
