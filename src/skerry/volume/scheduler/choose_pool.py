"""Choosing a volume's pool, and checking that the pool it has can take more."""

from collections.abc import Sequence

from msgspec import structs

from skerry.core.database import Transaction
from skerry.explain import decisions
from skerry.placement.extra_specs import unmet
from skerry.placement.scheduler import Candidate, Demand, choose
from skerry.storage.pools import GIB_UNIT, backend_name
from skerry.storage.types import StorageType
from skerry.volume.extra_specs import (
    REPLICATION_ENABLED,
    is_replicated,
    is_thick,
    required_capabilities,
)
from skerry.volume.scheduler.hints import hint_vetoes
from skerry.volume.scheduler.zones import acceptable_zones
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


def schedule_volume(service: VolumeService, tx: Transaction, volume: Volume) -> Volume:
    """Return the volume with its best pool, zone and replica pool filled in. It is not stored."""
    source, candidates = get_source_record(tx, volume), service.pools.candidates(tx)
    demand = build_demand(service, tx, volume, candidates)
    source_pool = source.pool if source and stays_on_source_backend(service, source) else None
    if source_pool:
        candidates = _on_backend_of(source_pool, candidates)
    pool = decisions.choose(
        tx, volume.id, candidates, demand, source_pool, service.policy, "holds its source"
    )
    replica_pool = choose_replica_pool(service, tx, volume.type_id, pool.name)
    return structs.replace(volume, pool=pool.name, zone=pool.zone, replica_pool=replica_pool)


def get_source_record(tx: Transaction, volume: Volume) -> Volume | Snapshot | Replica | None:
    """Return the snapshot, replica or other volume that a volume is being created from."""
    if volume.snapshot_id:
        return SNAPSHOTS.get(tx, volume.snapshot_id)
    if volume.source_replica:
        if (replica := REPLICAS.first(tx, volume_id=volume.source_replica)) is None:
            raise REPLICAS.not_found(f"of volume {volume.source_replica}")
        return replica
    return VOLUMES.get(tx, volume.source_volid) if volume.source_volid else None


def stays_on_source_backend(service: VolumeService, source: Volume | Snapshot | Replica) -> bool:
    """Return whether a volume that is created from this source must be on the same back end."""
    if isinstance(source, Snapshot):
        return service.settings.snapshot_same_host
    return isinstance(source, Volume)


def build_move_demand(
    service: VolumeService, tx: Transaction, volume: Volume, candidates: Sequence[Candidate]
) -> Demand:
    """The hints and the failures of a volume's creation do not apply when it moves."""
    unconstrained = structs.replace(volume, failed_pools=[], same_host=[], different_host=[])
    return build_demand(service, tx, unconstrained, candidates)


def build_demand(
    service: VolumeService, tx: Transaction, volume: Volume, candidates: Sequence[Candidate]
) -> Demand:
    """Describe what a volume needs of a pool, for the filters and weighers."""
    extra_specs = VOLUME_TYPES.table.get(tx, volume.type_id).extra_specs
    vetoes = hint_vetoes(tx, volume, candidates) | BACKEND_STATES.vetoes(tx, candidates)
    if is_replicated(extra_specs):
        vetoes |= _replication_vetoes(service, volume, candidates)
    return Demand(
        {GIB_UNIT: volume.size},
        acceptable_zones(volume, extra_specs),
        required_capabilities(extra_specs),
        failed_on=volume.failed_pools,
        vetoes=vetoes,
        thick=is_thick(extra_specs),
    )


def choose_replica_pool(
    service: VolumeService, tx: Transaction, type_id: str, pool: str
) -> str | None:
    """Return where a volume of this type in this pool has its replica, if it has one."""
    wanted = is_replicated(VOLUME_TYPES.table.get(tx, type_id).extra_specs)
    offered = service.pools.backend(pool).capabilities[REPLICATION_ENABLED]
    return service.settings_of(pool).replication_target if wanted and offered else None


def require_pool_space(
    service: VolumeService, tx: Transaction, pool: str | None, size: int, *, thick: bool = False
) -> None:
    """Raise `NoValidHost` unless the pool can take `size` GiB more."""
    if pool:
        only_that_pool = [each for each in service.pools.candidates(tx) if each.name == pool]
        choose(only_that_pool, Demand({GIB_UNIT: size}, thick=thick), policy=service.policy)


def backend_supports_type(
    service: VolumeService, tx: Transaction, volume_type: StorageType, pool: str
) -> bool:
    """Return whether any pool on the same back end as `pool` has what a type requires."""
    required = required_capabilities(volume_type.extra_specs)
    candidates = _on_backend_of(pool, service.pools.candidates(tx))
    return any(not unmet(required, each.capabilities) for each in candidates)


def _on_backend_of(pool: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    return [each for each in candidates if backend_name(each.name) == backend_name(pool)]


def _replication_vetoes(
    service: VolumeService, volume: Volume, candidates: Sequence[Candidate]
) -> dict[str, str]:
    """Rule out the pools whose replication target cannot take this volume's replica."""
    by_name, vetoes = {each.name: each for each in candidates}, {}
    for name in by_name:
        target_name = service.settings_of(name).replication_target or ""
        target = by_name.get(target_name)
        if target_name and target is None:
            vetoes[name] = "replicates to a pool that the cloud does not have"
        if target is None or target.name == volume.replica_pool:
            continue
        if target.name == name:
            vetoes[name] = "is where replicas go"
        elif volume.size > target.spaces[GIB_UNIT].room:
            vetoes[name] = f"has no room for a replica of {volume.size} GiB"
    return vetoes
