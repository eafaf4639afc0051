"""Steps that take a server apart, for a delete or for a create that has failed."""

from skerry.compute import guests, switchboard
from skerry.compute.operations.endings import discard
from skerry.compute.operations.steps import ServerJob, await_volumes
from skerry.compute.tables import ACTIONS, SERVERS, Server
from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.operations import step, waiting_step
from skerry.image import captures
from skerry.image.tables import IMAGES
from skerry.network import bindings, wiring
from skerry.volume import attachments, volumes
from skerry.volume.tables import VOLUMES, Volume


def tear_down(job: ServerJob, *, terminated: bool) -> None:
    destroy(job)
    await_new_volumes(job)
    release(job, terminated=terminated)


@step
def destroy(job: ServerJob) -> None:
    switchboard.power_off(job.service, job.current().id)
    with job.read() as (tx, _):
        found = guests.of(tx, job.id)
    discard(job, found)


@waiting_step
def await_new_volumes(job: ServerJob) -> None:
    await_volumes(job)


@step
def release(job: ServerJob, *, terminated: bool) -> None:
    """Give back the ports and the volumes, and delete what was made for the server alone."""
    service = job.service
    with job.write() as (tx, server):
        bindings.release(tx, server.id)
        wiring.follow_names(service.network, tx)
        for attachment, _ in attachments.of(tx, server.id):
            attachments.release(service.volumes, tx, attachment.id, terminated=terminated)
        for volume in _new_volumes(tx, server):
            if volume.multiattach and volume.status == "available":
                text = "Its server was never built. It was kept, as others could attach it."
                messages.leave(tx, "volume.delete", VOLUMES.noun, volume, text)
            else:
                volumes.delete_or_say_why_not(service.volumes, tx, volume)
        for image_id in _own_images(tx, server):
            captures.discard(service.images, tx, image_id, server.id)
        SERVERS.update(tx, server, new_volumes=[], shelved_image_id=None)


def _new_volumes(tx: Transaction, server: Server) -> list[Volume]:
    """Return those that were made for a build that has not ended, which no guest has had."""
    ids = {attachment["volume_id"] for attachment in server.new_volumes}
    if not ids or server.state != "building":  # Format 1 kept the list after a reset.
        return []
    return VOLUMES.all(tx, VOLUMES.c.status != "deleting", id=ids)


def _own_images(tx: Transaction, server: Server) -> list[str]:
    """Return the image of a shelved server, and the snapshots that will now never be made."""
    promised = [action.image_id for action in ACTIONS.all(tx, server_id=server.id)]
    unmade = IMAGES.c.id.in_(filter(None, promised)) & (IMAGES.c.status == "queued")
    return [image.id for image in IMAGES.all(tx, unmade | (IMAGES.c.id == server.shelved_image_id))]
