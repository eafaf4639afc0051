"""The extra specs that mean something to the volume service itself."""

from collections.abc import Mapping

from skerry.core.errors import Invalid
from skerry.core.fields import boolean, truth

MULTIATTACH, REPLICATED = "multiattach", "replication_enabled"
PROVISIONING, ZONES = "provisioning:type", "RESKEY:availability_zones"
VISIBLE_TO_TENANTS = (MULTIATTACH, REPLICATED, ZONES)


def check(specs: Mapping[str, str]) -> Mapping[str, str]:
    for name in specs.keys() & {MULTIATTACH, REPLICATED}:
        boolean(specs[name], name)
    if specs.get(PROVISIONING, "thin") not in ("thin", "thick"):
        raise Invalid(f"'{PROVISIONING}' must be thin or thick.")
    if not all(zones(specs) or ()):
        raise Invalid(f"'{ZONES}' must be zone names between commas, and none may be empty.")
    return specs


def is_on(specs: Mapping[str, str], feature: str) -> bool:
    return bool(truth(specs.get(feature, specs.get(f"capabilities:{feature}"))))


def is_thick(specs: Mapping[str, str]) -> bool:
    return specs.get(PROVISIONING) == "thick"


def zones(specs: Mapping[str, str]) -> list[str] | None:
    """Return the zones that a type allows, or None if it allows all."""
    return [zone.strip() for zone in specs[ZONES].split(",")] if ZONES in specs else None


def capabilities(specs: Mapping[str, str]) -> dict[str, str]:
    """Return what a pool must offer. A type that turns a feature off suits a pool that has it."""
    off = {name for name in (MULTIATTACH, REPLICATED) if not is_on(specs, name)}
    return {name: value for name, value in specs.items() if name not in off}
