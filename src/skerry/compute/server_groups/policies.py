"""The `affinity` and `anti-affinity` policies: which hosts a server's group rules out."""

from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, SERVER_GROUPS, SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.table import Condition


def policy_vetoes(service: ComputeService, tx: Transaction, server: Server) -> dict[str, str]:
    if not (server.group_id and (group := SERVER_GROUPS.find(tx, server.group_id))):
        return {}
    taken = _hosts_of(tx, (SERVERS.c.group_id == group.id) & (SERVERS.c.id != server.id))
    if group.policy == "anti-affinity":
        return dict.fromkeys(taken, "has another server of the anti-affinity group")
    return (
        service.veto_all_except(taken, "lacks the servers of the affinity group") if taken else {}
    )


def _hosts_of(tx: Transaction, servers: Condition) -> list[str]:
    """Return the hosts of these servers, and those that a resize or its revert may move them to."""
    ids = SERVERS.select(servers).with_only_columns(SERVERS.c.id)
    return [guest.host for guest in GUESTS.all(tx, GUESTS.c.server_id.in_(ids))]
