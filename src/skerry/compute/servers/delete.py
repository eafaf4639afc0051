"""Deleting a server. A failed create is undone with the same steps."""

from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.lookup import guests_of
from skerry.compute.guests.power import power_off_guests
from skerry.compute.guests.share_migration import cancel_share_migrations
from skerry.compute.guests.shares import release_share
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.servers.steps import wait_for_volumes
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import ACTIONS, INTERFACES, SERVERS, SHARE_ATTACHMENTS, Server
from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.operations import operation, remove, step, waiting_step
from skerry.image.images.delete import delete_captured_image
from skerry.image.tables import IMAGES
from skerry.network import sync
from skerry.network.ports import bindings
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.attachments.statuses import release_attachment
from skerry.volume.tables import VOLUMES, Volume
from skerry.volume.volumes.delete import delete_volume_with_server


def delete_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_unlocked_server(ctx, server_id)
    if server.status != "deleting":
        start_action(ctx, delete_server_operation, server, "delete")


@operation("server.delete.v1", LIFECYCLE, during="deleting", failed="error")
def delete_server_operation(job: ServerJob) -> None:
    """As in OpenStack, the guest is not asked to shut down first."""
    tear_down(job, terminated=True)
    remove(job)


def tear_down(job: ServerJob, *, terminated: bool) -> None:
    """Destroy the server's guests, and release its ports, volumes and images.

    `terminated` is true for a delete, which also applies `delete_on_termination`.
    """
    destroy(job)
    await_new_volumes(job)
    release(job, terminated=terminated)


@step
def destroy(job: ServerJob) -> None:
    power_off_guests(job.service, job.current().id)
    with job.read() as (tx, _):
        found = guests_of(tx, job.id)
    delete_guests(job, found)


@waiting_step
def await_new_volumes(job: ServerJob) -> None:
    wait_for_volumes(job)


@step
def release(job: ServerJob, *, terminated: bool) -> None:
    """Release the ports, shares and volumes, and delete what was made for this server alone."""
    service = job.service
    with job.write() as (tx, server):
        bindings.release(tx, server.id)
        INTERFACES.delete_all(tx, server_id=server.id)
        cancel_share_migrations(service, tx, server.id)
        for share in SHARE_ATTACHMENTS.all(tx, server_id=server.id):
            release_share(tx, share)
        sync.update_names_after_commit(service.network, tx)
        for attachment, _ in attached_volumes(tx, server.id):
            release_attachment(tx, attachment.id)
            # To detach a volume and then delete its server is to ask that the volume be kept.
            if terminated and attachment.delete_on_termination and attachment.status != "detaching":
                volume = VOLUMES.get(tx, attachment.volume_id)
                delete_volume_with_server(service.volumes, tx, volume)
        for volume in _new_volumes(tx, server):
            if volume.multiattach and volume.status == "available":
                text = "Its server was never built. It was kept, as others could attach it."
                messages.create(tx, "volume.delete", VOLUMES.noun, volume, text)
            else:
                delete_volume_with_server(service.volumes, tx, volume)
        for image_id in _own_images(tx, server):
            delete_captured_image(service.images, tx, image_id, server.id)
        SERVERS.update(tx, server, new_volumes=[], shelved_image_id=None)


def _new_volumes(tx: Transaction, server: Server) -> list[Volume]:
    """Return the volumes that were created for an unfinished build. No guest has used them."""
    ids = {attachment["volume_id"] for attachment in server.new_volumes}
    if not ids or server.state != "building":  # Format 1 kept the list after a reset.
        return []
    return VOLUMES.all(tx, VOLUMES.c.status != "deleting", id=ids)


def _own_images(tx: Transaction, server: Server) -> list[str]:
    """Return the image of a shelved server, and the snapshots that will never get their data."""
    image_ids = [action.image_id for action in ACTIONS.all(tx, server_id=server.id)]
    never_filled = IMAGES.c.id.in_(filter(None, image_ids)) & (IMAGES.c.status == "queued")
    return [
        image.id
        for image in IMAGES.all(tx, never_filled | (IMAGES.c.id == server.shelved_image_id))
    ]


def restore_server(ctx: ComputeContext, server_id: str) -> None:
    """Always refuse: Skerry has no soft delete, like a Nova that reclaims servers at once."""
    require_state(get_unlocked_server(ctx, server_id), "soft-deleted")
