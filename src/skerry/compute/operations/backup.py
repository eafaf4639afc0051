from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.captures import capture, undo
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob
from skerry.compute.tables import ACTIONS, Server
from skerry.core.database import Transaction
from skerry.core.json_columns import has_pair
from skerry.core.operations import operation
from skerry.image import captures
from skerry.image.tables import IMAGES


@operation("server.backup.v1", LIFECYCLE, during="image_backup", failed="error", undo=undo)
def backup(job: ServerJob) -> None:
    capture(job)
    finish(job, at_commit=_rotate)


def _rotate(job: ServerJob, tx: Transaction, server: Server) -> Server:
    """Old backups go in the commit that makes the new one final."""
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
                captures.discard(job.service.images, tx, image.id, server.id)
    return server
