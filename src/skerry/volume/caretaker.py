from collections.abc import Iterable, Iterator

from skerry.core import files
from skerry.core.caretaker import Caretaker, carrying_on
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item, located
from skerry.identity.tables import DOMAIN_ID, PROJECTS, Project
from skerry.storage.pools import StorageBackend, backend_name
from skerry.volume.attachments import ATTACHMENT
from skerry.volume.drivers.protocol import CONNECTION, VolumeDriver
from skerry.volume.located import disk_of
from skerry.volume.operations import image_cache
from skerry.volume.operations.connect import serve
from skerry.volume.operations.replicate import update_replicas
from skerry.volume.operations.steps import STAGED
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    AT_REST,
    ATTACHMENTS,
    GROUP_TYPES,
    REPLICAS,
    SERVICE_PROJECT_ID,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Replica,
    Snapshot,
    Volume,
)


class VolumeCaretaker(Caretaker[VolumeService]):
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

    def restore(self) -> None:
        for backend in self._working():
            with carrying_on(f"start volume back end {backend.name}"):
                backend.driver.start()
        self._serve_connections()

    def tend(self) -> None:
        self._serve_connections()
        image_cache.trim(self.service)
        update_replicas(self.service)

    def halt(self) -> Iterable[str]:
        for backend in self._working():
            backend.driver.stop()
        with self.service.db.read() as tx:
            cut = ATTACHMENTS.all(tx, ATTACHMENTS.c.port.is_not(None))
        return [f"The connection to volume {each.volume_id} is cut until `up`." for each in cut]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        volumes = {volume.id: volume for volume in VOLUMES.all(tx)}
        for volume in volumes.values():
            yield from _disk_claim(volume, is_changing=False)
            if volume.status in AT_REST and volume.status != "available":
                yield volume.id, {ATTACHMENT}
        for snapshot in SNAPSHOTS.all(tx):  # Those of a group are made by its operation.
            yield from _disk_claim(snapshot, is_changing=snapshot.status == "creating")
        for replica in REPLICAS.all(tx):
            is_changing = bool(replica.fault) or volumes[replica.volume_id].in_doubt
            yield from _disk_claim(replica, is_changing=is_changing)
        for attachment in ATTACHMENTS.all(tx, external=True):
            backend = backend_name(volumes[attachment.volume_id].pool or "")
            served = {located(CONNECTION, backend)} if running and attachment.port else set()
            is_changing = attachment.in_doubt or bool(volumes[attachment.volume_id].operation_id)
            yield attachment.id, None if is_changing else {ATTACHMENT, *served}

    def inventory(self) -> Iterator[Item]:
        yield from self.service.pools.inventory()
        for path in files.children(self.service.conversion_dir):
            if path.suffix == STAGED:
                yield Item(files.id_of(path), "image being converted")
        with self.service.db.read() as tx:
            for attachment in ATTACHMENTS.all(tx):  # Both its ends must claim it.
                yield Item(attachment.volume_id, ATTACHMENT)
                yield Item(attachment.id, ATTACHMENT)

    def _working(self) -> list[StorageBackend[VolumeDriver]]:
        return [each for each in self.service.pools.backends.values() if not each.gaps]

    def _serve_connections(self) -> None:
        with self.service.db.read() as tx:
            connected = ATTACHMENTS.all(tx, ATTACHMENTS.c.port.is_not(None), operation_id=None)
        for attachment in connected:
            with carrying_on(f"serve volume {attachment.volume_id}"):
                serve(self.service, attachment.id)


def _disk_claim(record: Volume | Snapshot | Replica, *, is_changing: bool) -> Iterator[Claim]:
    if record.pool:
        disk = located(disk_of(record).item, backend_name(record.pool))
        yield record.id, None if record.in_doubt or is_changing else {disk}
