"""Backing a server up into an image, and deleting its older backups (`createBackup`)."""

from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import require_ready
from skerry.compute.servers.snapshot import Snapshot, capture, create_queued_image, undo_capture
from skerry.compute.servers.steps import finish
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import ACTIONS, SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.fields import Count, Text
from skerry.core.json_columns import has_pair
from skerry.core.operations import operation
from skerry.image.images.delete import delete_captured_image
from skerry.image.tables import IMAGES, Image


class Backup(Snapshot, kw_only=True):
    backup_type: Text
    rotation: Count


def backup_server(ctx: ComputeContext, server_id: str, body: Backup) -> Image:
    """Admit a backup. Once it is made, only the newest `rotation` backups of its type are kept."""
    server = require_ready(ctx, backup_server_operation, ctx.owned(SERVERS, server_id))
    metadata = body.metadata | {"backup_type": body.backup_type}
    image = create_queued_image(ctx, server, body.name, metadata, "backup")
    start_action(
        ctx,
        backup_server_operation,
        server,
        "createBackup",
        image_id=image.id,
        rotation=body.rotation,
    )
    return image


@operation("server.backup.v1", LIFECYCLE, during="image_backup", failed="error", undo=undo_capture)
def backup_server_operation(job: ServerJob) -> None:
    capture(job)
    finish(job, at_commit=_rotate)


def _rotate(job: ServerJob, tx: Transaction, server: Server) -> Server:
    """Delete the old backups, in the transaction that completes the new one."""
    action = ACTIONS.first(tx, id=server.action_id)
    assert action
    assert action.rotation is not None
    if newest := IMAGES.first(tx, id=action.image_id):
        keys = ("image_type", "backup_type", "instance_uuid")
        alike = [has_pair(IMAGES.c.properties, key, newest.properties.get(key, "")) for key in keys]
        # An image that was made from a backup by way of a volume has the same properties.
        made = ACTIONS.select(server_id=server.id).with_only_columns(ACTIONS.c.image_id)
        own = IMAGES.c.id.in_(made)
        backups = IMAGES.all(tx, own, *alike, project_id=server.project_id, status="active")
        for image in backups[::-1][action.rotation :]:
            if not image.protected:
                delete_captured_image(job.service.images, tx, image.id, server.id)
    return server
