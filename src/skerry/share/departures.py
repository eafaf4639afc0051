"""Removing rows, with those that depend on them.

A share network or a subnet that is `leaving` stays until its servers have gone. So once it reads
as gone, their Neutron ports are free.
"""

from skerry.core import events
from skerry.core.database import Transaction
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    NETWORKS,
    RULES,
    SERVER_LIFECYCLE,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SUBNETS,
    Share,
    ShareServer,
    Snapshot,
)


def remove_share(tx: Transaction, share: Share) -> None:
    RULES.delete_all(tx, share_id=share.id)
    EXPORT_LOCATIONS.delete_all(tx, instance_id=share.instance_id)
    SHARE_LIFECYCLE.remove(tx, share)
    if share.share_server_id:  # Its idle time starts now.
        SERVERS.update(tx, SERVERS.get(tx, share.share_server_id))


def remove_snapshot(tx: Transaction, snapshot: Snapshot) -> None:
    share = SHARES.get(tx, snapshot.share_id)
    RULES.delete_all(tx, snapshot_id=snapshot.id)
    EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(share.instance_id))
    SNAPSHOT_LIFECYCLE.remove(tx, snapshot)


def remove_server(tx: Transaction, server: ShareServer) -> None:
    SERVER_LIFECYCLE.remove(tx, server)
    if server.share_network_id:
        complete(tx, server.share_network_id)


def is_in_use(tx: Transaction, server: ShareServer) -> bool:
    return SHARES.first(tx, share_server_id=server.id) is not None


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
