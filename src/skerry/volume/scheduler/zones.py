"""Which availability zones a volume may be in."""

from collections.abc import Mapping, Sequence

from skerry.core.errors import Invalid
from skerry.placement.scheduler import require_zone
from skerry.volume.extra_specs import allowed_zones
from skerry.volume.service import VolumeService
from skerry.volume.tables import Volume


def zones_of_pools(service: VolumeService, *pools: str | None) -> tuple[str, ...]:
    return tuple(sorted({service.pools.backend(pool).zone for pool in pools if pool}))


def require_zone_allowed(
    service: VolumeService, zone: str, restrictions: Mapping[str, Sequence[str]]
) -> None:
    """Refuse a zone that does not exist, or that a restriction leaves out.

    Each restriction is named for the error message. One that lists no zones allows them all.
    """
    require_zone(zone, service.pools.zones)
    for name, zones in restrictions.items():
        if zones and zone not in zones:
            raise Invalid(f"'availability_zone' is {zone}, and {name} needs {' or '.join(zones)}.")


def acceptable_zones(volume: Volume, extra_specs: Mapping[str, str]) -> list[str] | None:
    """Return the zones that both the request and the type allow, or None if any will do."""
    zones = allowed_zones(extra_specs)
    if volume.asked_zone:
        return [zone for zone in zones or [volume.asked_zone] if zone == volume.asked_zone]
    return zones
