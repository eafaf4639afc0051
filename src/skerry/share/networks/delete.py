"""Deleting a share network or a subnet.

Its share servers are deleted first. The last of them to go removes the rows, in
`servers/network_deletion.py`.
"""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, WrongStatus, translate_error
from skerry.share.networks.lookup import get_subnet
from skerry.share.servers.delete import delete_server_operation
from skerry.share.servers.network_deletion import finish_network_deletion
from skerry.share.service import ShareService
from skerry.share.tables import GROUPS, NETWORKS, REPLICAS, SHARES, SUBNETS, ShareSubnet, servers_on


def delete_network(ctx: Context[ShareService], network_id: str) -> None:
    network = ctx.owned(NETWORKS, network_id)
    for table in (SHARES, REPLICAS, GROUPS):
        if user := table.first(ctx.tx, share_network_id=network.id):
            raise Conflict(f"Share network {network.id} is in use, by {table.noun} {user.id}.")
    subnets = SUBNETS.all(ctx.tx, share_network_id=network.id)
    if sum(not subnet.leaving for subnet in subnets) > 1:
        raise Conflict(f"Share network {network.id} has several subnets. Delete all but one first.")
    NETWORKS.update(ctx.tx, network, leaving=True)
    for subnet in subnets:
        _begin_subnet_deletion(ctx, subnet)
    finish_network_deletion(ctx.tx, network.id)


def delete_subnet(ctx: Context[ShareService], network_id: str, subnet_id: str) -> None:
    _begin_subnet_deletion(ctx, get_subnet(ctx, network_id, subnet_id))
    finish_network_deletion(ctx.tx, network_id)


def _begin_subnet_deletion(ctx: Context[ShareService], subnet: ShareSubnet) -> None:
    """Mark a subnet as being deleted, and start deleting its servers."""
    SUBNETS.update(ctx.tx, subnet, leaving=True)
    for server in servers_on(ctx.tx, subnet):
        ctx.service.dependents.require_none(ctx.tx, server, Change.DELETE)
        if not server.is_auto_deletable:
            raise Conflict(
                f"Share server {server.id} may hold data that is not managed. "
                "An administrator must delete or unmanage it first."
            )
        if server.status != "deleting":
            with translate_error(WrongStatus, Conflict):
                ctx.service.engine.start(ctx.tx, delete_server_operation, server)
