"""Which back end an operation works on, and so which node runs it."""

from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.share.backends import ShareBackend
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUPS,
    REPLICAS,
    SHARES,
    AccessRule,
    Group,
    GroupSnapshot,
    Replica,
    Share,
    ShareBackup,
    ShareServer,
    Snapshot,
)


def backend_of(service: ShareService, tx: Transaction, record: Resource) -> ShareBackend | None:
    match record:
        case Share(replication_type=None):
            pool_or_backend = record.pool
        case Share():
            # A promotion runs beside the replica, because the active instance's node may be down.
            successor = REPLICAS.first(tx, share_id=record.id, status="replication_change")
            pool_or_backend = (successor or record).pool
        case Replica() | Group():
            pool_or_backend = record.pool
        case Snapshot() | AccessRule() | ShareBackup():
            pool_or_backend = SHARES.get(tx, record.share_id).pool
        case GroupSnapshot():
            pool_or_backend = GROUPS.get(tx, record.group_id).pool
        case _:
            assert isinstance(record, ShareServer)
            pool_or_backend = record.backend
    return service.backend(pool_or_backend) if pool_or_backend else None
