"""The extra specs of a volume type that the volume service itself acts on."""

from collections.abc import Mapping

from skerry.core.errors import Invalid
from skerry.core.fields import boolean, truth

MULTIATTACH = "multiattach"
REPLICATION_ENABLED = "replication_enabled"
PROVISIONING_TYPE = "provisioning:type"
AVAILABILITY_ZONES = "RESKEY:availability_zones"
VISIBLE_TO_TENANTS = (MULTIATTACH, REPLICATION_ENABLED, AVAILABILITY_ZONES)


def validate_extra_specs(specs: Mapping[str, str]) -> Mapping[str, str]:
    for name in specs.keys() & {MULTIATTACH, REPLICATION_ENABLED}:
        boolean(specs[name], name)
    if specs.get(PROVISIONING_TYPE, "thin") not in ("thin", "thick"):
        raise Invalid(f"'{PROVISIONING_TYPE}' must be thin or thick.")
    if not all(allowed_zones(specs) or ()):
        raise Invalid(
            f"'{AVAILABILITY_ZONES}' must be zone names between commas, and none may be empty."
        )
    return specs


def is_multiattach(specs: Mapping[str, str]) -> bool:
    return _is_enabled(specs, MULTIATTACH)


def is_replicated(specs: Mapping[str, str]) -> bool:
    return _is_enabled(specs, REPLICATION_ENABLED)


def is_thick(specs: Mapping[str, str]) -> bool:
    return specs.get(PROVISIONING_TYPE) == "thick"


def allowed_zones(specs: Mapping[str, str]) -> list[str] | None:
    """Return the zones that a type allows, or None if it allows all."""
    if AVAILABILITY_ZONES not in specs:
        return None
    return [zone.strip() for zone in specs[AVAILABILITY_ZONES].split(",")]


def required_capabilities(specs: Mapping[str, str]) -> dict[str, str]:
    """Return what a pool must offer. A pool may also have a feature that the type turns off."""
    off = {name for name in (MULTIATTACH, REPLICATION_ENABLED) if not _is_enabled(specs, name)}
    return {name: value for name, value in specs.items() if name not in off}


def _is_enabled(specs: Mapping[str, str], feature: str) -> bool:
    return bool(truth(specs.get(feature, specs.get(f"capabilities:{feature}"))))
