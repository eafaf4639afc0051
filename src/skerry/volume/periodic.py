"""The volume service's periodic tasks."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.storage.pools import backend_name
from skerry.volume.attachments.connect import restore_connection
from skerry.volume.attachments.guest_disks import close_stale_connections, restore_guest_connection
from skerry.volume.attachments.lookup import attachments_served_here
from skerry.volume.replicas.sync import sync_due_replicas
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUMES
from skerry.volume.volumes.image_cache import trim_image_cache
from skerry.volume.volumes.retype import retype_cleanup_tasks


def tasks(service: VolumeService) -> Iterator[Task]:
    yield from connection_tasks(service)
    if service.cluster.is_joined:
        yield from retype_cleanup_tasks(service)
        for backend in service.pools.backends.working:
            close = partial(close_stale_connections, service, backend.driver)
            yield Task(f"close the ended links of {backend.name}", close, backend.name)
    yield Task("trim the image cache", partial(trim_image_cache, service))
    yield Task("update the volumes' replicas", partial(sync_due_replicas, service))


def connection_tasks(service: VolumeService) -> Iterator[Task]:
    """Yield a task for each connection that this node serves, which restarts a dead daemon."""
    with service.db.read() as tx:
        connected = [each for each in attachments_served_here(service, tx) if not each.operation_id]
        volumes = VOLUMES.grouped(tx, "id", (each.volume_id for each in connected))
    for attachment in connected:
        [volume] = volumes[attachment.volume_id]
        restore = restore_guest_connection if attachment.link else restore_connection
        yield Task(
            f"serve volume {volume.id} for attachment {attachment.id}",
            partial(restore, service, attachment.id),
            backend_name(volume.pool or ""),
            volume.project_id,
        )
