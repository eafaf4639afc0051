from collections.abc import Iterator

from skerry.core.caretaker import Caretaker
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item, located
from skerry.storage.pools import backend_name, pool_name
from skerry.storage.types import StorageType
from skerry.volume.attachments import ATTACHMENT
from skerry.volume.drivers.protocol import disk_in
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUME_TYPES, VOLUMES


class VolumeCaretaker(Caretaker[VolumeService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        default = StorageType(name="__DEFAULT__", extra_specs={}, is_default=True)
        VOLUME_TYPES.table.insert(tx, default)

    def verify(self, tx: Transaction) -> None:
        self.service.pools.require_configured(tx)

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for volume in VOLUMES.all(tx):
            if volume.pool and volume.in_doubt:
                yield volume.id, None
            elif volume.pool:
                disk = located(disk_in(pool_name(volume.pool)), backend_name(volume.pool))
                attached = volume.status != "available"
                yield volume.id, {disk, ATTACHMENT} if attached else {disk}

    def inventory(self) -> Iterator[Item]:
        yield from self.service.pools.inventory()
        with self.service.db.read() as tx:
            for attachment in ATTACHMENTS.all(tx):  # Both its ends must claim it.
                yield Item(attachment.volume_id, ATTACHMENT)
                yield Item(attachment.id, ATTACHMENT)
