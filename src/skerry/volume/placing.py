from skerry.core.database import Transaction
from skerry.placement.choice import Candidate, Demand
from skerry.storage.pools import GIB_UNIT
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_TYPES, Volume


def best_pool(service: VolumeService, tx: Transaction, volume: Volume) -> Candidate:
    demand = Demand(
        {GIB_UNIT: volume.size},
        zones=[volume.asked_zone] if volume.asked_zone else None,
        specs=VOLUME_TYPES.table.get(tx, volume.type_id).extra_specs,
        failed_on=volume.failed_pools,
    )
    return service.pools.choose(tx, demand)
