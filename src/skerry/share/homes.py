"""Which back end's node runs an operation."""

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
    ShareServer,
    Snapshot,
)


def of(service: ShareService, tx: Transaction, record: Resource) -> ShareBackend | None:
    match record:
        case Share(replication_type=None):
            place = record.pool
        case Share():  # A promotion must not wait for the node that it may be replacing.
            successor = REPLICAS.first(tx, share_id=record.id, status="replication_change")
            place = (successor or record).pool
        case Replica() | Group():
            place = record.pool
        case Snapshot() | AccessRule():
            place = SHARES.get(tx, record.share_id).pool
        case GroupSnapshot():
            place = GROUPS.get(tx, record.group_id).pool
        case _:
            assert isinstance(record, ShareServer)
            place = record.backend
    return service.backend(place) if place else None
