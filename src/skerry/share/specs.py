"""The extra specs that mean something to the share service itself."""

import re
from collections.abc import Mapping

from skerry.core.errors import Invalid
from skerry.core.fields import boolean, truth

HANDLES_SERVERS = "driver_handles_share_servers"
ZONES = "availability_zones"
# A share keeps these as its type had them when it was made.
FEATURES = (
    "snapshot_support",
    "create_share_from_snapshot_support",
    "revert_to_snapshot_support",
    "mount_snapshot_support",
)
MIN_SIZE, MAX_SIZE = "provisioning:min_share_size", "provisioning:max_share_size"
VISIBLE_TO_TENANTS = (HANDLES_SERVERS, *FEATURES, "replication_type", ZONES, MIN_SIZE, MAX_SIZE)


def check(specs: Mapping[str, str]) -> Mapping[str, str]:
    if HANDLES_SERVERS not in specs:
        raise Invalid(f"A share type needs the extra spec '{HANDLES_SERVERS}'.")
    for name in specs.keys() & {HANDLES_SERVERS, *FEATURES}:
        boolean(specs[name], name)
    if specs.get("replication_type", "dr") not in ("dr", "readable", "writable"):
        raise Invalid("'replication_type' must be dr, readable or writable.")
    for name in specs.keys() & {MIN_SIZE, MAX_SIZE}:
        if not re.fullmatch(r"[1-9][0-9]{0,8}", specs[name]):
            raise Invalid(f"'{name}' must be a number of GiB, not '{specs[name]}'.")
    if MAX_SIZE in specs:
        require_size(specs, int(specs[MAX_SIZE]))
    if (named := zones(specs)) is None:
        return specs
    if not all(named):
        raise Invalid(f"'{ZONES}' must be zone names between commas, and none may be empty.")
    return {**specs, ZONES: ",".join(named)}


def require_size(specs: Mapping[str, str], size: int) -> None:
    if size < int(specs.get(MIN_SIZE, size)):
        raise Invalid(f"The share type's {MIN_SIZE} is {specs[MIN_SIZE]} GiB, more than {size}.")
    if size > int(specs.get(MAX_SIZE, size)):
        raise Invalid(f"The share type's {MAX_SIZE} is {specs[MAX_SIZE]} GiB, less than {size}.")


def handles_servers(specs: Mapping[str, str]) -> bool:
    return bool(truth(specs[HANDLES_SERVERS]))


def features(specs: Mapping[str, str]) -> list[str]:
    return [name for name in FEATURES if truth(specs.get(name))]


def zones(specs: Mapping[str, str]) -> list[str] | None:
    """Return the zones that a type allows, or None if it allows all."""
    if specs.get(ZONES, "*").strip() == "*":
        return None
    return [zone.strip() for zone in specs[ZONES].split(",")]


def capabilities(specs: Mapping[str, str]) -> dict[str, str]:
    """Return what a pool must offer. A type that turns a feature off suits a pool that has it."""
    off = {name for name in FEATURES if truth(specs.get(name)) is False}
    return {name: value for name, value in specs.items() if name not in (ZONES, *off)}
