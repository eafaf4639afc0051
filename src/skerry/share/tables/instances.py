"""Share instances. They have no table: the active one is a share's row, and the rest replicas."""

from collections.abc import Sequence
from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.share.tables.replicas import REPLICAS, Replica
from skerry.share.tables.shares import SHARES, Share


class ShareInstance(NamedTuple):
    """One copy of a share, active or not."""

    share: Share  # As it is seen from this instance.
    replica: Replica | None  # None for the active one.

    @property
    def state(self) -> str | None:
        """The API's `replica_state`, or None if the instance is not part of a replication."""
        if self.replica:
            return None if self.replica.migration else self.replica.state
        return "active" if self.share.replication_type else None

    @property
    def is_read_only(self) -> bool:
        return self.replica is not None or self.share.is_frozen


def instances_of(tx: Transaction, rows: Sequence[Share]) -> list[ShareInstance]:
    """Return every instance of these shares, each share's active one first."""
    others = REPLICAS.grouped(tx, "share_id", (share.id for share in rows))
    return [
        instance
        for share in rows
        for instance in (
            ShareInstance(share, None),
            *(ShareInstance(replica.as_share(share), replica) for replica in others[share.id]),
        )
    ]


def find_instance(tx: Transaction, instance_id: str) -> ShareInstance | None:
    if replica := REPLICAS.find(tx, instance_id):
        return ShareInstance(replica.as_share(SHARES.get(tx, replica.share_id)), replica)
    share = SHARES.first(tx, instance_id=instance_id)
    return ShareInstance(share, None) if share else None
