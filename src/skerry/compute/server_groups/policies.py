"""The policies of server groups: which hosts a server's group rules out, and which it favours."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, SERVER_GROUPS, SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.table import Condition


class GroupPlacement(NamedTuple):
    """The fields are those of the scheduler's `Demand`."""

    vetoes: Mapping[str, str] = {}
    favours: Mapping[str, int] = {}


def group_placement(service: ComputeService, tx: Transaction, server: Server) -> GroupPlacement:
    if not (server.group_id and (group := SERVER_GROUPS.find(tx, server.group_id))):
        return GroupPlacement()
    others = _count_by_host(tx, (SERVERS.c.group_id == group.id) & (SERVERS.c.id != server.id))
    match group.policy:
        case "affinity" if others:
            reason = "lacks the servers of the affinity group"
            return GroupPlacement(service.veto_all_except(list(others), reason))
        case "anti-affinity":
            most = group.max_server_per_host or 1
            held = "another server" if most == 1 else f"{most} servers"
            full = (host for host, count in others.items() if count >= most)
            return GroupPlacement(dict.fromkeys(full, f"has {held} of the anti-affinity group"))
        case "soft-affinity":
            return GroupPlacement(favours=others)
        case "soft-anti-affinity":
            return GroupPlacement(favours={host: -count for host, count in others.items()})
    return GroupPlacement()


def _count_by_host(tx: Transaction, servers: Condition) -> Counter[str]:
    """Count these servers on their hosts, and on those that a resize or its revert may use."""
    ids = SERVERS.select(servers).with_only_columns(SERVERS.c.id)
    guests = GUESTS.all(tx, GUESTS.c.server_id.in_(ids))
    return Counter(host for host, _ in {(guest.host, guest.server_id) for guest in guests})
