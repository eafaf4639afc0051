"""The availability zones that a request, its share types and its share network all allow."""

from collections.abc import Iterable

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.share.extra_specs import zones_of_type
from skerry.share.tables import SUBNETS
from skerry.storage.types import StorageType


def allowed_zones(
    tx: Transaction, share_types: Iterable[StorageType], network_id: str | None, asked: str | None
) -> list[str] | None:
    """Return the zones that are left, or None if every zone is. Refuse if none is left."""
    zones = [asked] if asked else None
    for share_type in share_types:
        zones = _limit_to_type(zones, share_type)
    return _limit_to_network(tx, zones, network_id) if network_id else zones


def _limit_to_type(zones: list[str] | None, share_type: StorageType) -> list[str] | None:
    if (own := zones_of_type(share_type.extra_specs)) is None:
        return zones
    if not (left := [zone for zone in own if zones is None or zone in zones]):
        raise Invalid(
            f"The share type {share_type.name} does not allow the availability zone "
            f"{' or '.join(zones or ())}. It allows: {', '.join(own)}."
        )
    return left


def _limit_to_network(
    tx: Transaction, zones: list[str] | None, network_id: str
) -> list[str] | None:
    served = [each.zone for each in SUBNETS.all(tx, share_network_id=network_id, leaving=False)]
    if None in served:  # The default subnet serves every zone.
        return zones
    if not (left := [zone for zone in filter(None, served) if zones is None or zone in zones]):
        where = f" for the availability zone {' or '.join(zones)}" if zones else ""
        raise Invalid(f"The share network {network_id} has no subnet{where}.")
    return left
