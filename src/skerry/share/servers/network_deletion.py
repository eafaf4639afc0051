"""Finishing the deletion of a share network or a subnet, which has to wait for its servers.

Deleting either first deletes its share servers, and marks its row as `leaving`. The row is kept
until they are gone, so that their Neutron ports are free when the client sees 404.
"""

from skerry.core import events
from skerry.core.database import Transaction
from skerry.share.tables import NETWORKS, SERVERS, SUBNETS, ShareServer


def finish_network_deletion(tx: Transaction, network_id: str) -> None:
    """Remove the rows of a share network and its subnets that were waiting for a server to go."""
    for subnet in SUBNETS.all(tx, share_network_id=network_id, leaving=True):
        if not SERVERS.first(tx, subnet_id=subnet.id):
            SUBNETS.delete(tx, subnet)
    network = NETWORKS.get(tx, network_id)
    if network.leaving and not SUBNETS.first(tx, share_network_id=network_id):
        events.emit(tx, "share.network.delete.end", network)
        NETWORKS.delete(tx, network)


def cancel_network_deletion(tx: Transaction, server: ShareServer) -> None:
    """Keep the subnet and the share network of a server that could not be deleted."""
    if server.subnet_id and server.share_network_id:
        SUBNETS.update(tx, SUBNETS.get(tx, server.subnet_id), leaving=False)
        NETWORKS.update(tx, NETWORKS.get(tx, server.share_network_id), leaving=False)
