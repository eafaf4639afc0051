"""Removing rows, with those that depend on them.

A share network or a subnet that is `leaving` stays until its servers have gone. So once it reads
as gone, their Neutron ports are free.
"""

from skerry.core import events
from skerry.core.database import Transaction
from skerry.share import hints
from skerry.share.statuses import (
    REPLICA_LIFECYCLE,
    SERVER_LIFECYCLE,
    SHARE_LIFECYCLE,
    SNAPSHOT_LIFECYCLE,
)
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    GROUPS,
    NETWORKS,
    RULES,
    SERVERS,
    SNAPSHOTS,
    SUBNETS,
    Group,
    Replica,
    Share,
    ShareServer,
    Snapshot,
)


def remove_share(tx: Transaction, share: Share) -> None:
    RULES.delete_all(tx, share_id=share.id)
    EXPORT_LOCATIONS.delete_all(tx, instance_id=share.instance_id)
    hints.withdraw(tx, share)
    SHARE_LIFECYCLE.remove(tx, share)
    _leave_server(tx, share.share_server_id)


def remove_replica(tx: Transaction, replica: Replica) -> None:
    forget_copies(tx, replica)
    REPLICA_LIFECYCLE.remove(tx, replica)
    _leave_server(tx, replica.share_server_id)


def forget_copies(tx: Transaction, replica: Replica) -> None:
    EXPORT_LOCATIONS.delete_all(tx, instance_id=replica.id)
    for snapshot in SNAPSHOTS.all(tx, share_id=replica.share_id):
        EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(replica.id))
        copies = {key: place for key, place in snapshot.copies.items() if key != replica.id}
        SNAPSHOTS.update(tx, snapshot, copies=copies)


def remove_group(tx: Transaction, group: Group) -> None:
    events.emit(tx, "share.group.delete.end", group)
    GROUPS.delete(tx, group)
    _leave_server(tx, group.share_server_id)


def remove_snapshot(tx: Transaction, snapshot: Snapshot) -> None:
    RULES.delete_all(tx, snapshot_id=snapshot.id)
    for instance_id in snapshot.copies:
        EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(instance_id))
    SNAPSHOT_LIFECYCLE.remove(tx, snapshot)


def remove_server(tx: Transaction, server: ShareServer) -> None:
    SERVER_LIFECYCLE.remove(tx, server)
    if server.share_network_id:
        complete(tx, server.share_network_id)


def complete(tx: Transaction, network_id: str) -> None:
    """Remove what is leaving and has no server left."""
    for subnet in SUBNETS.all(tx, share_network_id=network_id, leaving=True):
        if not SERVERS.first(tx, subnet_id=subnet.id):
            SUBNETS.delete(tx, subnet)
    network = NETWORKS.get(tx, network_id)
    if network.leaving and not SUBNETS.first(tx, share_network_id=network_id):
        events.emit(tx, "share.network.delete.end", network)
        NETWORKS.delete(tx, network)


def call_off(tx: Transaction, server: ShareServer) -> None:
    """Keep the subnet and the share network of a server that will not go."""
    if server.subnet_id and server.share_network_id:
        SUBNETS.update(tx, SUBNETS.get(tx, server.subnet_id), leaving=False)
        NETWORKS.update(tx, NETWORKS.get(tx, server.share_network_id), leaving=False)


def _leave_server(tx: Transaction, server_id: str | None) -> None:
    if server_id:  # Its idle time starts now.
        SERVERS.update(tx, SERVERS.get(tx, server_id))
