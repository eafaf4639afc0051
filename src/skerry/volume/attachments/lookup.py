"""Finding attachments."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, Volume


def get_external_attachment(ctx: Context[VolumeService], attachment_id: str) -> Attachment:
    """Return an attachment that the volume API may change, which a server's attachment is not."""
    attachment = ctx.owned(ATTACHMENTS, attachment_id)
    if not attachment.external:
        raise Conflict(
            f"Server {attachment.server_id} has volume {attachment.volume_id} open. "
            "Detach it through the compute API."
        )
    return attachment


def attached_volumes(tx: Transaction, server_id: str) -> list[tuple[Attachment, Volume]]:
    """Return a server's attachments with their volumes, in the order in which they were made."""
    attachments = ATTACHMENTS.all(tx, server_id=server_id, external=False)
    return [(attachment, VOLUMES.get(tx, attachment.volume_id)) for attachment in attachments]


def attachments_served_here(service: VolumeService, tx: Transaction) -> list[Attachment]:
    """Return the attachments for which this node runs an iSCSI or NBD server."""
    own_volumes = VOLUMES.select(VOLUMES.c.pool.in_(service.pools.own()))
    is_here = own_volumes.where(VOLUMES.c.id == ATTACHMENTS.c.volume_id).exists()
    return ATTACHMENTS.all(tx, ATTACHMENTS.c.port.is_not(None), is_here)
