"""Choosing a pool. This states what is needed, and `skerry.placement` filters and weighs."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound, NoValidHost
from skerry.explain import decisions
from skerry.placement.extra_specs import unmet
from skerry.placement.scheduler import Candidate, Demand, choose, evaluate
from skerry.share.extra_specs import required_capabilities
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.scheduler.servers import require_share_server
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.service import ShareService
from skerry.share.tables import BACKEND_STATES, REPLICAS, SHARE_TYPES, Group, Share
from skerry.storage.pools import GIB_UNIT
from skerry.storage.types import StorageType


def share_demand(tx: Transaction, share: Share, size: int, zones: Collection[str] | None) -> Demand:
    """Return what a share needs of a pool: `size` GiB, its protocol and its type's extra specs."""
    wanted = required_capabilities(SHARE_TYPES.table.get(tx, share.type_id).extra_specs)
    return Demand({GIB_UNIT: size}, zones, {"storage_protocol": f"<in> {share.protocol}"} | wanted)


def pool_vetoes(
    tx: Transaction, constraints: PoolConstraints, candidates: Sequence[Candidate]
) -> dict[str, str]:
    """Return why each pool is ruled out: by the request, or because its back end is disabled."""
    disabled = {} if constraints.admits_disabled else BACKEND_STATES.vetoes(tx, candidates)
    return disabled | constraints.vetoes(candidates)


def choose_share_pool(
    service: ShareService,
    tx: Transaction,
    share: Share,
    zones: Collection[str] | None,
    constraints: PoolConstraints,
) -> Candidate:
    require_share_server(service, tx, share.share_network_id, constraints)
    candidates = service.pools.candidates(tx)
    wanted = share_demand(tx, share, share.size, zones)
    wanted = replace(wanted, vetoes=pool_vetoes(tx, constraints, candidates))
    because = "holds its source, or the share that it is to be with"
    return decisions.choose(
        tx, share.instance_id, candidates, wanted, constraints.prefer, because=because
    )


def choose_migration_pool(
    service: ShareService, tx: Transaction, share: Share, constraints: PoolConstraints
) -> Candidate:
    """Choose a pool in the share's own zone, or else in any that its type and network allow."""
    try:
        return choose_share_pool(service, tx, share, [share.zone or ""], constraints)
    except NoValidHost:
        types = [SHARE_TYPES.table.get(tx, share.type_id)]
        zones = allowed_zones(tx, types, share.share_network_id, None)
        return choose_share_pool(service, tx, share, zones, constraints)


def choose_replica_pool(
    service: ShareService,
    tx: Transaction,
    share: Share,
    replica_id: str,
    zones: list[str] | None,
    constraints: PoolConstraints,
) -> Candidate:
    """Choose a pool in the share's replication domain, if possible in a zone that is new to it."""
    require_share_server(service, tx, share.share_network_id, constraints)
    active = service.backend(share.pool or "")
    domain = active.capabilities["replication_domain"]
    instances = [share, *(each.as_share(share) for each in REPLICAS.all(tx, share_id=share.id))]
    constraints.avoid({each.pool for each in instances}, "already holds a replica")
    constraints.require(
        lambda pool: active.can_send_to(service.backend(pool)), "has another driver than the share"
    )
    candidates, wanted = service.pools.candidates(tx), share_demand(tx, share, share.size, zones)
    # If the type names a back end, that is for the share itself, and not for its replicas.
    needed = {k: v for k, v in wanted.specs.items() if not k.endswith("share_backend_name")}
    vetoes = pool_vetoes(tx, constraints, candidates)
    for pool in candidates:
        if pool.capabilities["replication_domain"] != domain:
            vetoes.setdefault(pool.name, "is in another replication domain")
    wanted = replace(wanted, specs=needed, vetoes=vetoes)
    passed = [
        verdict.candidate for verdict in evaluate(candidates, wanted) if not verdict.objection
    ]
    used_zones = {each.zone for each in instances}
    preferred = next((pool.name for pool in passed if pool.zone not in used_zones), None)
    because = "is in a zone where the share has no replica yet"
    return decisions.choose(tx, replica_id, candidates, wanted, preferred, because=because)


def choose_group_pool(
    service: ShareService,
    tx: Transaction,
    demand: Demand,
    share_types: Collection[StorageType],
    network_id: str | None,
    source: Group | None,
) -> Candidate:
    """Choose a pool that suits all of a group's types. A copy of a group stays in its pool."""
    require_share_server(service, tx, network_id, constraints := PoolConstraints())
    vetoes = pool_vetoes(tx, constraints, candidates := service.pools.candidates(tx))
    for pool in candidates:
        for share_type in share_types:
            if lacking := unmet(required_capabilities(share_type.extra_specs), pool.capabilities):
                vetoes[pool.name] = f"does not offer {lacking}"
        if source and pool.name != source.pool:
            vetoes[pool.name] = "is not the pool of the group snapshot"
    return choose(candidates, replace(demand, vetoes=vetoes))


def named_pool(service: ShareService, tx: Transaction, host: str) -> Candidate:
    """Return the pool that "node@backend#pool" names. A back end's only pool can be left out."""
    by_host = {str(service.pools.host(pool.name)): pool for pool in service.pools.candidates(tx)}
    within = [pool for name, pool in by_host.items() if name.partition("#")[0] == host]
    if len(within) > 1:
        raise Invalid(f"'{host}' has several pools. Name one of: {', '.join(by_host)}.")
    if host not in by_host and not within:
        raise NotFound(f"There is no pool '{host}'. The pools are: {', '.join(by_host)}.")
    pool = by_host.get(host) or within[0]
    service.backend(pool.name).usable()
    return pool
