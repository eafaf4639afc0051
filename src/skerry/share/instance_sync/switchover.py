"""Making another instance of a share the active one, at the end of a promotion or a migration."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import structs

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.table import new_id
from skerry.share.driver_values import store_export_locations
from skerry.share.drivers.protocol import ExportInfo
from skerry.share.instance_sync.access_rules import access_lock, mirror_rules
from skerry.share.instance_sync.pair import InstancePair
from skerry.share.tables import (
    INSTANCE_FIELDS,
    REPLICAS,
    RULES,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    Replica,
    Share,
)


@contextmanager
def switching_over(pair: InstancePair, served: ExportInfo) -> Iterator[Transaction]:
    """Give the other instance the share's rules, and yield the transaction that makes it active.

    No rule can change in between. The share's rules take the other instance's access keys.
    """
    with access_lock(pair.service, pair.replica.share_id):
        keys = mirror_rules(pair)
        with pair.service.db.write() as tx:
            store_export_locations(tx, pair.replica.id, served.export_paths)
            for rule in RULES.all(tx, RULES.c.id.in_(keys)):
                RULES.update(tx, rule, access_key=keys[rule.id])
            yield tx


def swap_active_instance(tx: Transaction, share: Share, replica: Replica) -> tuple[Share, Replica]:
    """Swap a share's active instance with another. Return the share and its former instance."""
    REPLICAS.delete(tx, replica)
    former = structs.replace(
        replica,
        id=share.instance_id,
        status="available",
        state="out_of_sync",
        fault=None,
        due_at=tx.now,
        rescue_id=new_id(),
        **{name: getattr(share, name) for name in INSTANCE_FIELDS},
    )
    former = REPLICAS.insert(tx, former)
    promoted = {name: getattr(replica, name) for name in INSTANCE_FIELDS}
    share = SHARES.update(tx, share, instance_id=replica.id, is_frozen=False, **promoted)
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        location = snapshot.copies.get(replica.id)
        snapshot = SNAPSHOTS.update(tx, snapshot, type_id=share.type_id, location=location)
        if snapshot.status == "available" and location is None:
            SNAPSHOT_LIFECYCLE.reset(tx, snapshot, "error")
            text = "The snapshot had not reached the promoted replica. It returns with the old one."
            messages.create(tx, "share.replica.promote", SNAPSHOTS.noun, snapshot, text)
    return share, former
