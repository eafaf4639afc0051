"""Choosing a share's pool and its server."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound
from skerry.core.table import new_id
from skerry.explain import decisions
from skerry.placement.scheduler import Candidate, Demand, judge
from skerry.share import operations, specs
from skerry.share.service import ShareService
from skerry.share.tables import (
    REPLICAS,
    SERVERS,
    SHARE_TYPES,
    SUBNETS,
    Share,
    ShareServer,
    ShareSubnet,
)
from skerry.storage.pools import GIB_UNIT
from skerry.storage.types import StorageType


class Wishes:
    """What rules pools out, beyond a type's specs, and which of the rest is preferred."""

    def __init__(self) -> None:
        self.prefer: str | None = None
        self._conditions: list[tuple[Callable[[str], bool], str]] = []

    def require(self, holds: Callable[[str], bool], otherwise: str) -> None:
        self._conditions.append((holds, otherwise))

    def avoid(self, pools: Collection[str | None], because: str) -> None:
        self.require(lambda pool: pool not in pools, because)

    def vetoes(self, candidates: Sequence[Candidate]) -> dict[str, str]:
        """Return the first reason against each pool."""
        return {
            pool.name: reason
            for holds, reason in reversed(self._conditions)
            for pool in candidates
            if not holds(pool.name)
        }


def demand(tx: Transaction, share: Share, size: int, zones: Collection[str] | None) -> Demand:
    wanted = specs.capabilities(SHARE_TYPES.table.get(tx, share.type_id).extra_specs)
    return Demand({GIB_UNIT: size}, zones, {"storage_protocol": f"<in> {share.protocol}"} | wanted)


def best_pool(
    service: ShareService,
    tx: Transaction,
    share: Share,
    zones: Collection[str] | None,
    wishes: Wishes,
) -> Candidate:
    candidates = service.pools.candidates(tx)
    wanted = replace(demand(tx, share, share.size, zones), vetoes=wishes.vetoes(candidates))
    return decisions.choose(tx, share.instance_id, candidates, wanted, wishes.prefer)


def pool_for_replica(
    service: ShareService,
    tx: Transaction,
    share: Share,
    replica_id: str,
    zones: list[str] | None,
    wishes: Wishes,
) -> Candidate:
    """A zone that has no instance of the share comes first."""
    active = service.backend(share.pool or "")
    domain = active.capabilities["replication_domain"]
    instances = [share, *(each.as_share(share) for each in REPLICAS.all(tx, share_id=share.id))]
    wishes.avoid({each.pool for each in instances}, "already holds a replica")
    wishes.require(
        lambda pool: active.can_send_to(service.backend(pool)), "has another driver than the share"
    )
    candidates, wanted = service.pools.candidates(tx), demand(tx, share, share.size, zones)
    # A type that names its back end means the one for new shares.
    needed = {k: v for k, v in wanted.specs.items() if not k.endswith("share_backend_name")}
    vetoes = wishes.vetoes(candidates)
    for pool in candidates:
        if pool.capabilities["replication_domain"] != domain:
            vetoes.setdefault(pool.name, "is in another replication domain")
    wanted = replace(wanted, specs=needed, vetoes=vetoes)
    passed = [verdict.candidate for verdict in judge(candidates, wanted) if not verdict.objection]
    apart = [pool.name for pool in passed if pool.zone not in {each.zone for each in instances}]
    return decisions.choose(tx, replica_id, candidates, wanted, apart[0] if apart else None)


def named_pool(service: ShareService, tx: Transaction, host: str) -> Candidate:
    """Return the pool that "node@backend#pool" names. A back end's only pool can be left out."""
    known = {str(service.pools.host(pool.name)): pool for pool in service.pools.candidates(tx)}
    within = [pool for name, pool in known.items() if name.partition("#")[0] == host]
    if len(within) > 1:
        raise Invalid(f"'{host}' has several pools. Name one of: {', '.join(known)}.")
    if host not in known and not within:
        raise NotFound(f"There is no pool '{host}'. The pools are: {', '.join(known)}.")
    pool = known.get(host) or within[0]
    service.backend(pool.name).usable()
    return pool


def allowed_zones(
    tx: Transaction, share_types: Iterable[StorageType], network_id: str | None, asked: str | None
) -> list[str] | None:
    """Return the zones that all the types and a share network allow, or None for all."""
    zones = [asked] if asked else None
    for share_type in share_types:
        if (own := specs.zones(share_type.extra_specs)) is None:
            continue
        if not (left := [zone for zone in own if zones is None or zone in zones]):
            raise Invalid(
                f"The share type {share_type.name} does not allow the availability zone "
                f"{' or '.join(zones or ())}. It allows: {', '.join(own)}."
            )
        zones = left
    served = [subnet.zone for subnet in _subnets(tx, network_id)] if network_id else [None]
    if None in served:
        return zones
    if not (left := [zone for zone in filter(None, served) if zones is None or zone in zones]):
        where = f" for the availability zone {' or '.join(zones)}" if zones else ""
        raise Invalid(f"The share network {network_id} has no subnet{where}.")
    return left


def server_for(
    service: ShareService, tx: Transaction, project_id: str, network_id: str | None, pool: str
) -> str | None:
    """Return the id of the server that will hold a share, and start building it if need be."""
    backend = service.backend(pool)
    if not (backend.handles_servers or backend.driver.local):
        return None
    subnet = None
    if network_id:
        by_zone = {each.zone: each for each in _subnets(tx, network_id)}
        subnet = by_zone.get(backend.zone) or by_zone[None]
    place = {
        "project_id": subnet.project_id if subnet else project_id,
        "backend": backend.name,
        "subnet_id": subnet and subnet.id,
    }
    if usable := SERVERS.all(tx, status={"creating", "active"}, **place):
        return usable[0].id
    server = ShareServer(
        id=(server_id := new_id()),
        identifier=server_id,
        status="creating",
        project_id=subnet.project_id if subnet else project_id,
        backend=backend.name,
        share_network_id=network_id,
        subnet_id=subnet.id if subnet else None,
    )
    return service.engine.create(tx, operations.create_server, server).id


def _subnets(tx: Transaction, network_id: str) -> list[ShareSubnet]:
    return SUBNETS.all(tx, share_network_id=network_id, leaving=False)
