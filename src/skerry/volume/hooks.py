from collections.abc import Container, Iterable, Iterator
from functools import partial

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item, located
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks, logging_failure
from skerry.identity.tables import DOMAIN_ID, PROJECTS, Project
from skerry.storage.pools import backend_name
from skerry.volume import links
from skerry.volume.attachments import ATTACHMENT
from skerry.volume.drivers.protocol import CONNECTION
from skerry.volume.drivers.relays import RELAY
from skerry.volume.located import disk_of
from skerry.volume.operations import image_cache
from skerry.volume.operations.connect import serve
from skerry.volume.operations.replicate import update_replicas
from skerry.volume.operations.retype import leftover_tasks
from skerry.volume.operations.steps import STAGED
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    AT_REST,
    ATTACHMENTS,
    GROUP_TYPES,
    LIFECYCLE,
    REPLICAS,
    SERVICE_PROJECT_ID,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Attachment,
    Replica,
    Snapshot,
    Volume,
)


class VolumeHooks(ServiceHooks[VolumeService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        VOLUME_TYPES.create(tx, "__DEFAULT__", {}, is_default=True)
        GROUP_TYPES.create(tx, "default", {}, is_default=True)
        purpose = "Owns the volumes that cache images or hold them."
        PROJECTS.insert(
            tx,
            Project(
                id=SERVICE_PROJECT_ID,
                name="service",
                description=purpose,
                domain_id=DOMAIN_ID,
                parent_id=DOMAIN_ID,
            ),
        )

    def verify(self, tx: Transaction) -> None:
        self.service.pools.require_configured(tx)

    def start_up(self) -> None:
        for backend in self.service.pools.backends.working:
            with logging_failure(f"start volume back end {backend.name}"):
                backend.driver.start()
        for task in self._connection_tasks():
            with logging_failure(task.name):
                task.run()

    def tasks(self) -> Iterator[Task]:
        service = self.service
        yield from self._connection_tasks()
        if service.cluster.is_joined:
            yield from leftover_tasks(service)
            for backend in service.pools.backends.working:
                close = partial(links.close_ended, service, backend.driver)
                yield Task(f"close the ended links of {backend.name}", close, backend.name)
        yield Task("trim the image cache", partial(image_cache.trim, service))
        yield Task("update the volumes' replicas", partial(update_replicas, service))

    def shut_down(self) -> Iterable[str]:
        for backend in self.service.pools.backends.working:
            backend.driver.stop()
        with self.service.db.read() as tx:
            cut = self._served(tx)
        return [f"The connection to volume {each.volume_id} is cut until `up`." for each in cut]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        volumes, own = {each.id: each for each in VOLUMES.all(tx)}, set(self.service.pools.own())
        for volume in volumes.values():
            if volume.other_pool:
                yield volume.id, None
            yield from _disk_claim(volume, own, is_changing=False)
            if volume.status in AT_REST and volume.status != "available":
                yield volume.id, {ATTACHMENT}
        for snapshot in SNAPSHOTS.all(tx):  # Those of a group are made by its operation.
            yield from _disk_claim(snapshot, own, is_changing=snapshot.status == "creating")
        for replica in REPLICAS.all(tx):
            is_changing = bool(replica.fault) or volumes[replica.volume_id].in_doubt
            yield from _disk_claim(replica, own, is_changing=is_changing)
        for attachment in ATTACHMENTS.all(tx):
            volume = volumes[attachment.volume_id]
            if volume.pool is None:  # It was made for a server, and failed.
                yield volume.id, {ATTACHMENT}
            kinds = {ATTACHMENT} if attachment.external else set()
            if running and attachment.port and volume.pool in own:
                kinds.add(located(CONNECTION, backend_name(volume.pool)))
            if attachment.link_node == self.service.cluster.name:
                kinds.add(RELAY)
            if attachment.external or attachment.link_node:
                yield attachment.id, None if attachment.in_doubt or volume.operation_id else kinds

    def inventory(self) -> Iterator[Item]:
        yield from self.service.pools.inventory()
        yield from self.service.relays.inventory()
        for path in files.children(self.service.conversion_dir):
            if path.suffix == STAGED:
                yield Item(files.id_of(path), "image being converted")
        with self.service.db.read() as tx:
            for attachment in ATTACHMENTS.all(tx):  # Both its ends must claim it.
                yield Item(attachment.volume_id, ATTACHMENT)
                yield Item(attachment.id, ATTACHMENT)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        gone = self.service.pools.gone()
        for volume in VOLUMES.all(tx, VOLUMES.c.pool.in_(gone)):
            LIFECYCLE.mark_lost(tx, volume, "volume")
        for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.pool.in_(gone)):
            SNAPSHOT_LIFECYCLE.mark_lost(tx, snapshot, "volume")

    def _served(self, tx: Transaction) -> list[Attachment]:
        """Return the attachments that this node has a daemon for."""
        own = VOLUMES.select(VOLUMES.c.pool.in_(self.service.pools.own()))
        here = own.where(VOLUMES.c.id == ATTACHMENTS.c.volume_id).exists()
        return ATTACHMENTS.all(tx, ATTACHMENTS.c.port.is_not(None), here)

    def _connection_tasks(self) -> Iterator[Task]:
        with self.service.db.read() as tx:
            connected = [each for each in self._served(tx) if not each.operation_id]
            volumes = VOLUMES.grouped(tx, "id", (each.volume_id for each in connected))
        for attachment in connected:
            [volume] = volumes[attachment.volume_id]
            yield Task(
                f"serve volume {volume.id} for attachment {attachment.id}",
                partial(links.serve if attachment.link else serve, self.service, attachment.id),
                backend_name(volume.pool or ""),
                volume.project_id,
            )


def _disk_claim(
    record: Volume | Snapshot | Replica, own: Container[str], *, is_changing: bool
) -> Iterator[Claim]:
    if record.pool and (record.in_doubt or is_changing):
        yield record.id, None
    elif record.pool and record.pool in own:
        yield record.id, {located(disk_of(record).item, backend_name(record.pool))}
