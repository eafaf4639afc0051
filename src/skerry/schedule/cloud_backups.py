"""Backing up the cloud's own records and images, for a schedule or for `skerry backup`."""

from skerry.backup.activities import Watcher
from skerry.backup.store import store_cloud
from skerry.image.images.store import ImageStore
from skerry.image.tables import IMAGES
from skerry.schedule.service import ScheduleService


def back_up_cloud(service: ScheduleService, backup_id: str, watcher: Watcher) -> None:
    images = service.images
    with service.db.read() as tx:
        found = IMAGES.all(tx, IMAGES.c.node.is_not(None), status={"active", "deactivated"})
    for image in found:  # In a cluster, this copies those that other nodes have received.
        ImageStore(images).fetch(image.id)
    store_cloud(service.backups, backup_id, images.directory, watcher)
