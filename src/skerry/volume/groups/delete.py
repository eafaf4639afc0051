"""Deleting a group, and with it its volumes if the request says so."""

from msgspec import Struct, field

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag
from skerry.core.operations import operation, remove, wait_for_children, waiting_step
from skerry.core.refusals import refusable
from skerry.volume.jobs import GroupJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import GROUP_LIFECYCLE, GROUP_SNAPSHOTS, GROUPS, VOLUMES
from skerry.volume.volumes.delete import start_deleting_volume


class Delete(Struct):
    with_volumes: Flag = field(name="delete-volumes", default=False)


def delete_group(ctx: Context[VolumeService], group_id: str, *, with_volumes: bool) -> None:
    tx, group = ctx.tx, ctx.owned(GROUPS, group_id)
    GROUP_LIFECYCLE.require(group, "deleting")
    if count := GROUP_SNAPSHOTS.count(tx, group_id=group.id):
        raise Invalid(f"Group {group.id} still has group snapshots: {count}.")
    members = VOLUMES.all(tx, group_id=group.id)
    if members and not with_volumes:
        raise Invalid(f"Group {group.id} still has volumes, so it needs 'delete-volumes'.")
    for volume in members:
        if volume.status != "deleting":
            start_deleting_volume(ctx.service, tx, volume)
    ctx.service.engine.start(tx, delete_group_operation, group)


@operation("volume.group.delete.v1", GROUP_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_group_operation(job: GroupJob) -> None:
    refusable(await_volumes, job)
    remove(job)


@waiting_step
def await_volumes(job: GroupJob) -> None:
    wait_for_children(job, lambda tx: VOLUMES.all(tx, group_id=job.id))
