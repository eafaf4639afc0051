"""Finishing the deletion of a share network or a subnet, which has to wait for its servers.

Deleting either first deletes its share servers, and marks its row as `leaving`. The row is kept
until they are gone, so that their Neutron ports are free when the client sees 404.
"""

from skerry.core import events
from skerry.core.database import Transaction
from skerry.share.tables import NETWORKS, SUBNETS, ShareServer, servers_on


def finish_network_deletion(tx: Transaction, network_id: str) -> None:
    """Remove the rows of a share network and its subnets that were waiting for a server to go."""
    for subnet in SUBNETS.all(tx, share_network_id=network_id, leaving=True):
        if not servers_on(tx, subnet):
            SUBNETS.delete(tx, subnet)
    network = NETWORKS.get(tx, network_id)
    if network.leaving and not SUBNETS.first(tx, share_network_id=network_id):
        events.emit(tx, "share.network.delete.end", network)
        NETWORKS.delete(tx, network)


def cancel_network_deletion(tx: Transaction, server: ShareServer) -> None:
    """Keep the subnets and the share network of a server that could not be deleted."""
    for subnet_id in server.subnet_ids:
        SUBNETS.update(tx, SUBNETS.get(tx, subnet_id), leaving=False)
    if server.share_network_id:
        NETWORKS.update(tx, NETWORKS.get(tx, server.share_network_id), leaving=False)
