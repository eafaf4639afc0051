"""Refuses a request that would take a project over its quota."""

from skerry.core import counters, quota
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.errors import OverQuota
from skerry.core.quota import UNLIMITED
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_TYPES, VOLUMES, Volume


def require_quota(service: VolumeService, tx: Transaction, charges: Charges) -> None:
    try:
        service.quota.admit(tx, charges)
    except OverQuota as error:
        text = str(error)
        for each in VOLUME_TYPES.table.all(tx):
            text = text.replace(each.id, each.name)
        raise OverQuota(text) from None


def require_volume_quota(
    service: VolumeService, tx: Transaction, volume: Volume, before: Volume | None = None
) -> None:
    """Check a new volume, or with `before` a change to one, also against the limit on its size."""
    if size := volume.wanted_size if before else volume.size:
        limit = service.quota.limits(tx, quota.scope_of(volume.project_id))["per_volume_gigabytes"]
        if UNLIMITED != limit < size:
            raise OverQuota(
                f"Quota exceeded for per_volume_gigabytes: requested {size}, "
                f"but a volume may have {limit}."
            )
    charged = VOLUMES.charges(before) if before else {}
    require_quota(service, tx, counters.difference(charged, VOLUMES.charges(volume)))
