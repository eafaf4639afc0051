"""Choosing the host for a new server, a resize, a migration or an unshelve."""

from collections.abc import Mapping, Sequence

from skerry.compute.hardware.validation import unsuitable_hosts
from skerry.compute.scheduler.capacity import host_candidates
from skerry.compute.service import ComputeService
from skerry.compute.tables import (
    DISABLED_HOSTS,
    GUESTS,
    SERVER_GROUPS,
    SERVERS,
    Server,
    resources_needed,
)
from skerry.core.database import Transaction
from skerry.core.table import Condition
from skerry.explain import decisions
from skerry.placement.scheduler import Candidate, Demand


def choose_host(
    service: ComputeService,
    tx: Transaction,
    server: Server,
    vetoes: Mapping[str, str] | None = None,
    prefer: str | None = None,
) -> Candidate:
    """Return the best host, or raise `NoValidHost`.

    `vetoes` has the hosts that the request rules out, each with the reason. Disabled hosts, hosts
    that lack the hardware and hosts that the server's group forbids are ruled out here.
    """
    disabled = {host.id: "is disabled" for host in DISABLED_HOSTS.all(tx)}
    demand = Demand(
        resources_needed(server),
        zones=[server.asked_zone] if server.asked_zone else None,
        vetoes={
            **unsuitable_hosts(service.hosts.values(), server),
            **_server_group_vetoes(service, tx, server),
            **(vetoes or {}),
            **disabled,
        },
    )
    return decisions.choose(tx, server.id, host_candidates(service, tx), demand, prefer)


def veto_all_except(service: ComputeService, hosts: Sequence[str], reason: str) -> dict[str, str]:
    return {name: reason for name in service.hosts if name not in hosts}


def _hosts_of(tx: Transaction, servers: Condition) -> list[str]:
    """Return the hosts of these servers, and those that a resize or its revert may move them to."""
    ids = SERVERS.select(servers).with_only_columns(SERVERS.c.id)
    return [guest.host for guest in GUESTS.all(tx, GUESTS.c.server_id.in_(ids))]


def _server_group_vetoes(
    service: ComputeService, tx: Transaction, server: Server
) -> dict[str, str]:
    if not (server.group_id and (group := SERVER_GROUPS.find(tx, server.group_id))):
        return {}
    taken = _hosts_of(tx, (SERVERS.c.group_id == group.id) & (SERVERS.c.id != server.id))
    if group.policy == "anti-affinity":
        return dict.fromkeys(taken, "has another server of the anti-affinity group")
    return (
        veto_all_except(service, taken, "lacks the servers of the affinity group") if taken else {}
    )
