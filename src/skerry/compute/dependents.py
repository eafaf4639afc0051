"""The rules that keep an image, a share or a guest as it is while a server needs it."""

from collections.abc import Iterator

from skerry.compute.hardware.disks import CDROM, local
from skerry.compute.tables import (
    ACTIONS,
    GUESTS,
    MAIN,
    NEXT,
    RESCUE,
    SERVERS,
    SHARE_ATTACHMENTS,
    Guest,
    Server,
)
from skerry.core.database import Transaction
from skerry.core.dependents import Change, Dependent, name_for, protects
from skerry.core.lifecycle import is_held
from skerry.image.tables import IMAGES, Image
from skerry.share.tables import Share

# In each of these statuses, the disks of the guest with this role are being made from images.
_ROLE_BEING_BUILT = {
    "building": MAIN,
    "rebuilding": NEXT,
    "unshelving": NEXT,
    "evacuating": NEXT,
    "rescuing": RESCUE,
}


@protects(Image, Change.DELETE)
def shelved_servers(tx: Transaction, image: Image) -> Iterator[Dependent]:
    """Protect the image of a shelved server, unless its host still has the server's own disk."""
    in_transit = SERVERS.c.status.in_(["shelving_offloading", "unshelving"])
    has_no_other_disk = SERVERS.c.host.is_(None) | in_transit
    for server in (
        *SERVERS.all(tx, has_no_other_disk, shelved_image_id=image.id),
        *(each for each in _capturing(tx, image) if each.status == "shelving"),
    ):
        name = name_for(image, "server", server)
        reason = f"Image {image.id} holds the disk of {name}. Unshelve or delete that first."
        yield Dependent(server, reason)


@protects(Image, Change.DELETE)
def servers_being_built(tx: Transaction, image: Image) -> Iterator[Dependent]:
    for server in SERVERS.all(tx, is_held(SERVERS), status=set(_ROLE_BEING_BUILT)):
        guest = GUESTS.first(tx, server_id=server.id, role=_ROLE_BEING_BUILT[server.status])
        if guest and image.id in (guest.source_id, CDROM in local(guest) and guest.image_id):
            name = name_for(image, "server", server)
            yield Dependent(server, f"Image {image.id} is in use: {name} is {server.status}.")


@protects(Image, Change.REPLACE)
def server_being_captured(tx: Transaction, image: Image) -> Iterator[Dependent]:
    for server in _capturing(tx, image):
        name = name_for(image, "server", server)
        yield Dependent(server, f"Image {image.id} is getting its data from {name}.")


@protects(Guest, Change.DELETE)
def server_with_no_other_disk(tx: Transaction, guest: Guest) -> Iterator[Dependent]:
    server = SERVERS.find(tx, guest.server_id)
    if not (server and guest.role == MAIN and guest.image_id):
        return
    is_saved = IMAGES.first(tx, id=server.shelved_image_id, status={"active", "deactivated"})
    if not is_saved and server.status not in ("building", "deleting"):
        yield Dependent(server, f"Server {server.id} stays on its host, as no image has its disk.")


@protects(Share, Change.DELETE, Change.REPLACE, Change.TRANSFER)
def servers_with_share(tx: Transaction, share: Share) -> Iterator[Dependent]:
    for attachment in SHARE_ATTACHMENTS.all(tx, share_id=share.id):
        reason = f"Share {share.id} is attached to server {attachment.server_id}. Detach it first."
        yield Dependent(attachment, reason)


def _capturing(tx: Transaction, image: Image) -> list[Server]:
    """Return the server whose current operation writes this image, if there is one."""
    action = ACTIONS.select(ACTIONS.c.id == SERVERS.c.action_id, image_id=image.id).exists()
    return SERVERS.all(tx, is_held(SERVERS), action)
