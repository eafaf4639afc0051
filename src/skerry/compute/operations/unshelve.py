from skerry.compute import guests, nvram
from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, prepare, switch
from skerry.compute.tables import NEXT, SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.operations import operation, step
from skerry.image import captures


@operation("server.unshelve.v1", LIFECYCLE, during="unshelving", failed="error", undo=put_back)
def unshelve(job: ServerJob) -> None:
    if was_offloaded(job):
        prepare(job, NEXT)
        switch(job, NEXT)
    finish(job, "active", _drop_image)


@step
def was_offloaded(job: ServerJob) -> bool:
    with job.read() as (tx, _):
        return guests.find(tx, job.id, NEXT) is not None


def _drop_image(job: ServerJob, tx: Transaction, server: Server) -> Server:
    nvram.forget(tx, server.id)
    if server.shelved_image_id:
        captures.discard(job.service.images, tx, server.shelved_image_id, server.id)
    return SERVERS.update(tx, server, shelved_image_id=None, shelved_at=None)
