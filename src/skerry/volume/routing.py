"""Which back end's node runs an operation."""

from skerry.core.backend import Backend
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUMES, Attachment, Backup, Replica, Snapshot, Volume


def backend_of(service: VolumeService, tx: Transaction, record: Resource) -> Backend[object] | None:
    """Return a resource's back end. A group has none, because its volumes may be on several."""
    if isinstance(record, Attachment | Replica):
        record = VOLUMES.get(tx, record.volume_id)
    if isinstance(record, Volume | Snapshot | Backup) and record.pool:
        return service.pools.backend(record.pool)
    return None
