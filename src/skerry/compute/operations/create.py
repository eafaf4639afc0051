from skerry.compute import config_drive
from skerry.compute.drivers.protocol import LocalDisk
from skerry.compute.operations.steps import ServerJob, destroy, power_on, release
from skerry.compute.tables import LIFECYCLE
from skerry.core.operations import operation, step
from skerry.image import images
from skerry.network import bindings
from skerry.volume import attachments


def undo(job: ServerJob) -> None:
    destroy(job)
    release(job, terminated=False)


@operation("server.create.v1", LIFECYCLE, during="building", failed="error", undo=undo)
def create(job: ServerJob) -> None:
    prepare(job)
    power_on(job)
    mark_active(job)


@step
def prepare(job: ServerJob) -> None:
    with job.read() as (tx, server):
        drive = config_drive.contents(server, bindings.plugs(tx, server.id))
        image = images.data(job.service.images, tx, server.image_id) if server.image_id else None
    root = LocalDisk(image, server.disk) if image else None
    job.service.hypervisor(server.host).prepare(server.id, drive, root)


@step
def mark_active(job: ServerJob) -> None:
    with job.write() as (tx, server):
        for attachment, _ in attachments.of(tx, server.id):
            attachments.complete(tx, attachment.id)
        LIFECYCLE.settle(tx, server, "active", launched_at=tx.now)
