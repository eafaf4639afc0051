"""Choosing a volume's pool, and asking whether the one that it has can take more."""

from collections.abc import Sequence

from msgspec import structs

from skerry.core.database import Transaction
from skerry.explain import decisions
from skerry.placement import specs as matching
from skerry.placement.scheduler import Candidate, Demand, choose
from skerry.storage.pools import GIB_UNIT, backend_name
from skerry.storage.types import StorageType
from skerry.volume import specs
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    BACKEND_STATES,
    REPLICAS,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Replica,
    Snapshot,
    Volume,
)


def source_of(tx: Transaction, volume: Volume) -> Volume | Snapshot | Replica | None:
    """Return the disk that a volume is being made from."""
    if volume.snapshot_id:
        return SNAPSHOTS.get(tx, volume.snapshot_id)
    if volume.source_replica:
        if (replica := REPLICAS.first(tx, volume_id=volume.source_replica)) is None:
            raise REPLICAS.not_found(f"of volume {volume.source_replica}")
        return replica
    return VOLUMES.get(tx, volume.source_volid) if volume.source_volid else None


def is_bound(service: VolumeService, source: Volume | Snapshot | Replica | None) -> bool:
    """Whether a volume from this source stays on its back end."""
    if isinstance(source, Snapshot):
        return service.settings.snapshot_same_host
    return isinstance(source, Volume)


def place(service: VolumeService, tx: Transaction, volume: Volume) -> Volume:
    """Return a volume that is in no pool as it would be in the best one."""
    source, candidates = source_of(tx, volume), service.pools.candidates(tx)
    wanted = demand(service, tx, volume, candidates)
    near = source.pool if source and is_bound(service, source) else None
    if near:
        candidates = [each for each in candidates if backend_name(each.name) == backend_name(near)]
    pool = decisions.choose(tx, volume.id, candidates, wanted, near, service.policy)
    replica_pool = replica_pool_for(service, tx, volume.type_id, pool.name)
    return structs.replace(volume, pool=pool.name, zone=pool.zone, replica_pool=replica_pool)


def demand(
    service: VolumeService, tx: Transaction, volume: Volume, candidates: Sequence[Candidate]
) -> Demand:
    extra_specs = VOLUME_TYPES.table.get(tx, volume.type_id).extra_specs
    zones = specs.zones(extra_specs)
    if volume.asked_zone:
        zones = [zone for zone in zones or [volume.asked_zone] if zone == volume.asked_zone]
    vetoes = _by_hints(tx, volume, candidates) | _by_orders(tx, candidates)
    if specs.is_on(extra_specs, specs.REPLICATED):
        vetoes |= _by_replica(service, volume, candidates)
    return Demand(
        {GIB_UNIT: volume.size},
        zones,
        specs.capabilities(extra_specs),
        failed_on=volume.failed_pools,
        vetoes=vetoes,
        thick=specs.is_thick(extra_specs),
    )


def replica_pool_for(
    service: VolumeService, tx: Transaction, type_id: str, pool: str
) -> str | None:
    wanted = specs.is_on(VOLUME_TYPES.table.get(tx, type_id).extra_specs, specs.REPLICATED)
    offered = service.pools.backend(pool).capabilities[specs.REPLICATED]
    return service.settings_of(pool).replication_target if wanted and offered else None


def require_room(
    service: VolumeService, tx: Transaction, pool: str | None, size: int, *, thick: bool = False
) -> None:
    if pool:
        own = [each for each in service.pools.candidates(tx) if each.name == pool]
        choose(own, Demand({GIB_UNIT: size}, thick=thick), policy=service.policy)


def suits_backend(service: VolumeService, tx: Transaction, kind: StorageType, pool: str) -> bool:
    """Whether any pool of this one's back end offers what a type asks for."""
    wanted = specs.capabilities(kind.extra_specs)
    near = (c for c in service.pools.candidates(tx) if backend_name(c.name) == backend_name(pool))
    return not all(matching.unmet(wanted, each.capabilities) for each in near)


def _by_orders(tx: Transaction, candidates: Sequence[Candidate]) -> dict[str, str]:
    closed = {each.id for each in BACKEND_STATES.all(tx) if each.disabled or each.frozen}
    return {each.name: "is disabled" for each in candidates if backend_name(each.name) in closed}


def _by_hints(tx: Transaction, volume: Volume, candidates: Sequence[Candidate]) -> dict[str, str]:
    vetoes = {}
    for partner_id in (*volume.same_host, *volume.different_host):
        if (partner := VOLUMES.find(tx, partner_id)) and partner.pool:
            for each in candidates:
                together = backend_name(each.name) == backend_name(partner.pool)
                if partner_id in (volume.different_host if together else volume.same_host):
                    verb = "holds" if together else "does not hold"
                    vetoes[each.name] = f"{verb} volume {partner_id}"
    return vetoes


def _by_replica(
    service: VolumeService, volume: Volume, candidates: Sequence[Candidate]
) -> dict[str, str]:
    by_name, vetoes = {each.name: each for each in candidates}, {}
    for name in by_name:
        target = by_name.get(wanted := service.settings_of(name).replication_target or "")
        if wanted and target is None:
            vetoes[name] = "replicates to a pool that the cloud does not have"
        if target is None or target.name == volume.replica_pool:
            continue
        if target.name == name:
            vetoes[name] = "is where replicas go"
        elif volume.size > target.spaces[GIB_UNIT].room:
            vetoes[name] = f"has no room for a replica of {volume.size} GiB"
    return vetoes
