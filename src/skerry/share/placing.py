"""Choosing a share's pool and its server."""

from collections.abc import Collection

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.table import new_id
from skerry.placement.choice import Candidate, Demand, choose
from skerry.share import operations, specs
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, SHARE_TYPES, SUBNETS, Share, ShareServer, ShareSubnet
from skerry.storage.pools import GIB_UNIT
from skerry.storage.types import StorageType


def demand(tx: Transaction, share: Share, size: int, zones: Collection[str] | None) -> Demand:
    wanted = specs.capabilities(SHARE_TYPES.table.get(tx, share.type_id).extra_specs)
    return Demand({GIB_UNIT: size}, zones, {"storage_protocol": f"<in> {share.protocol}"} | wanted)


def best_pool(
    service: ShareService,
    tx: Transaction,
    share: Share,
    zones: Collection[str] | None,
    parent: Share | None,
) -> Candidate:
    """A clone stays in its parent's pool if it can, where it is made at once."""
    candidates, wanted = service.pools.candidates(tx), demand(tx, share, share.size, zones)
    if parent is None or parent.pool is None:
        return choose(candidates, wanted)
    driver = service.backend(parent.pool).settings.driver
    alike = [each for each in candidates if service.backend(each.name).settings.driver == driver]
    return choose(alike, wanted, prefer=parent.pool)


def allowed_zones(
    tx: Transaction, share_type: StorageType | None, network_id: str | None, asked: str | None
) -> list[str] | None:
    """Return the zones that a type and a share network both allow, or None for all."""
    zones = specs.zones(share_type.extra_specs) if share_type else None
    if share_type and asked and zones is not None and asked not in zones:
        raise Invalid(
            f"The share type {share_type.name} does not allow the availability zone {asked}. "
            f"It allows: {', '.join(zones)}."
        )
    zones = [asked] if asked else zones
    served = [subnet.zone for subnet in _subnets(tx, network_id)] if network_id else [None]
    if None in served:
        return zones
    if not (left := [zone for zone in served if zone and (zones is None or zone in zones)]):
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
    if usable := SERVERS.all(tx, SERVERS.c.status.in_(["creating", "active"]), **place):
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
