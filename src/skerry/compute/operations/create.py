import msgspec

from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob, prepare
from skerry.compute.operations.teardown import await_new_volumes, tear_down
from skerry.compute.tables import MAIN
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.volume import attachments
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment


def undo(job: ServerJob) -> None:
    tear_down(job, terminated=False)


@operation("server.create.v1", LIFECYCLE, during="building", failed="error", undo=undo)
def create(job: ServerJob) -> None:
    prepare(job, MAIN)
    await_new_volumes(job)
    reserve_new_volumes(job)
    finish(job, "active")


@step
def reserve_new_volumes(job: ServerJob) -> None:
    with job.write() as (tx, server):
        for attachment in msgspec.convert(server.new_volumes, list[Attachment]):
            if (volume := VOLUMES.get(tx, attachment.volume_id)).status == "error":
                raise Invalid(f"Volume {volume.id} could not be made. {volume.fault}")
            if not ATTACHMENTS.find(tx, attachment.id):  # Format 1 reserved them only here.
                attachments.reserve(tx, volume, attachment)
