from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.captures import capture, undo
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob, action_of, shut_down
from skerry.compute.tables import SERVERS
from skerry.core.operations import operation, step


@operation("server.shelve.v1", LIFECYCLE, during="shelving", failed="error", undo=undo)
def shelve(job: ServerJob) -> None:
    shut_down(job)
    capture(job)
    finish(job, record_shelving(job))


@step
def record_shelving(job: ServerJob) -> str:
    """Return the state to end in. A server that boots from a volume has no reason to stay."""
    image_id = action_of(job).image_id
    with job.write() as (tx, server):
        SERVERS.update(tx, server, shelved_image_id=image_id, shelved_at=tx.now)
    stays = image_id and job.service.settings.shelved_offload_time != 0
    return "shelved" if stays else "shelved_offloaded"
