"""Choosing the host for a new server, a resize, a migration or an unshelve."""

from collections.abc import Mapping

from skerry.compute.hardware.validation import unsuitable_hosts
from skerry.compute.scheduler.aggregates import aggregate_vetoes
from skerry.compute.scheduler.capacity import host_candidates
from skerry.compute.server_groups.policies import group_placement
from skerry.compute.service import ComputeService
from skerry.compute.tables import (
    DISABLED_HOSTS,
    FORCED_DOWN_HOSTS,
    Server,
    resources_needed,
)
from skerry.core.database import Transaction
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
    that lack the hardware and hosts that aggregates or the server's group forbid are ruled out
    here.
    """
    disabled = {host.id: "is disabled" for host in DISABLED_HOSTS.all(tx)}
    disabled |= {host.id: "is forced down" for host in FORCED_DOWN_HOSTS.all(tx)}
    group = group_placement(service, tx, server)
    demand = Demand(
        resources_needed(server),
        zones=[server.asked_zone] if server.asked_zone else None,
        vetoes={
            **unsuitable_hosts(service.hosts.values(), server),
            **dict(aggregate_vetoes(tx, service.hosts, server)),
            **group.vetoes,
            **(vetoes or {}),
            **disabled,
        },
        favours=group.favours,
    )
    hosts = host_candidates(service, tx)
    return decisions.choose(tx, server.id, hosts, demand, prefer, because="has the server already")
