"""The extra specs of a share type that the service itself reads.

The scheduler matches every other spec against the capabilities of each pool.
"""

import re
from collections.abc import Container, Mapping

from skerry.core.errors import Invalid
from skerry.core.fields import boolean, truth

HANDLES_SERVERS = "driver_handles_share_servers"
AVAILABILITY_ZONES = "availability_zones"
# A share copies these from its type when it is created, so changing the type does not affect it.
FEATURES = (
    "snapshot_support",
    "create_share_from_snapshot_support",
    "revert_to_snapshot_support",
    "mount_snapshot_support",
)
INHERITS_ACCESS = "snapshot_inherit_share_access_support"  # It is copied in the same way.
TAKES_MOUNT_POINT_NAME = "mount_point_name_support"
MOUNT_POINT_PREFIX = "provisioning:mount_point_prefix"
ENCRYPTION = "encryption_support"
QOS_TYPE, QOS_SUPPORT = "default_qos_type", "qos_type_support"
_SWITCHES = (*FEATURES, INHERITS_ACCESS, TAKES_MOUNT_POINT_NAME)
MIN_SIZE, MAX_SIZE = "provisioning:min_share_size", "provisioning:max_share_size"
VISIBLE_TO_TENANTS = (
    HANDLES_SERVERS,
    *_SWITCHES,
    "replication_type",
    AVAILABILITY_ZONES,
    MIN_SIZE,
    MAX_SIZE,
    MOUNT_POINT_PREFIX,
    ENCRYPTION,
    QOS_TYPE,
)


def validate_extra_specs(specs: Mapping[str, str]) -> Mapping[str, str]:
    """Refuse specs that make no sense, and return the rest in the form in which they are stored."""
    if HANDLES_SERVERS not in specs:
        raise Invalid(f"A share type needs the extra spec '{HANDLES_SERVERS}'.")
    for name in specs.keys() & {HANDLES_SERVERS, *_SWITCHES}:
        boolean(specs[name], name)
    if specs.get("replication_type", "dr") not in ("dr", "readable", "writable"):
        raise Invalid("'replication_type' must be dr, readable or writable.")
    if specs.get(ENCRYPTION, "share") not in ("share", "share_server"):
        raise Invalid(f"'{ENCRYPTION}' must be share or share_server.")
    for name in specs.keys() & {MIN_SIZE, MAX_SIZE}:
        if not re.fullmatch(r"[1-9][0-9]{0,8}", specs[name]):
            raise Invalid(f"'{name}' must be a number of GiB, not '{specs[name]}'.")
    if MAX_SIZE in specs:
        require_size_in_range(specs, int(specs[MAX_SIZE]))
    if (named := zones_of_type(specs)) is None:
        return specs
    if not all(named):
        raise Invalid(
            f"'{AVAILABILITY_ZONES}' must be zone names between commas, and none may be empty."
        )
    return {**specs, AVAILABILITY_ZONES: ",".join(named)}


def validate_qos_specs(specs: Mapping[str, str]) -> Mapping[str, str]:
    for name in specs:
        if not re.fullmatch(r"[A-Za-z0-9_.:-]+", name):
            raise Invalid(f"The spec '{name}' must be named with letters, digits and '_.:-'.")
    return specs


def require_size_in_range(specs: Mapping[str, str], size: int) -> None:
    if size < int(specs.get(MIN_SIZE, size)):
        raise Invalid(f"The share type's {MIN_SIZE} is {specs[MIN_SIZE]} GiB, more than {size}.")
    if size > int(specs.get(MAX_SIZE, size)):
        raise Invalid(f"The share type's {MAX_SIZE} is {specs[MAX_SIZE]} GiB, less than {size}.")


def handles_servers(specs: Mapping[str, str]) -> bool:
    return bool(truth(specs[HANDLES_SERVERS]))


def enabled_features(specs: Mapping[str, str], lacking: Container[str] = ()) -> list[str]:
    names = (*FEATURES, INHERITS_ACCESS)
    return [name for name in names if truth(specs.get(name)) and name not in lacking]


def replication_type_of(specs: Mapping[str, str], lacking: Container[str] = ()) -> str | None:
    return None if "replication_type" in lacking else specs.get("replication_type")


def zones_of_type(specs: Mapping[str, str]) -> list[str] | None:
    """Return the zones that a type allows, or None if it allows all."""
    if specs.get(AVAILABILITY_ZONES, "*").strip() == "*":
        return None
    return [zone.strip() for zone in specs[AVAILABILITY_ZONES].split(",")]


def required_capabilities(specs: Mapping[str, str]) -> dict[str, str]:
    """Return what a pool must offer. A type that turns a feature off suits a pool that has it."""
    off = {name for name in _SWITCHES if truth(specs.get(name)) is False}
    needed = {k: v for k, v in specs.items() if k not in (AVAILABILITY_ZONES, QOS_TYPE, *off)}
    return needed | ({QOS_SUPPORT: "True"} if QOS_TYPE in specs else {})
