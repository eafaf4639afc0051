"""What Skerry's own share drivers have in common, besides the ledger."""

from collections.abc import Mapping

from skerry.core.errors import DriverError
from skerry.core.fields import GIB, MAX_INTEGER, whole_gib
from skerry.share.drivers.protocol import REPLACES_RULES, SIZE_ENFORCED, WouldLoseData

SNAPSHOT_CAPABILITIES = (
    "snapshot_support",
    "create_share_from_snapshot_support",
    "revert_to_snapshot_support",
    "mount_snapshot_support",
)
CAPABILITIES = {
    "storage_protocol": "NFS_CIFS",
    **dict.fromkeys(SNAPSHOT_CAPABILITIES, True),
    SIZE_ENFORCED: True,
    REPLACES_RULES: True,
    "mount_point_name_support": True,
    "consistent_snapshot_support": "pool",
    "thin_provisioning": True,
    "ipv4_support": True,
    "ipv6_support": True,
    "qos": False,
}


def size_option(options: Mapping[str, str]) -> int | None:
    """Read the one driver option that the built-in drivers have."""
    if (text := options.get("size")) is None:
        return None
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= MAX_INTEGER):
        raise DriverError(f"The driver option 'size' must be a number of GiB, not '{text}'.")
    return int(text)


def size_to_manage(used: int, limit: int | None, asked: int | None) -> int:
    """Return the size for a managed share, in GiB.

    It is the size that was asked for, or else the share's limit, or else a tenth more than the
    share holds.
    """
    if asked is not None and asked * GIB < used:
        raise DriverError(f"The share holds {used / GIB:.1f} GiB, more than the size {asked}.")
    return asked or whole_gib(max(limit or used * 11 // 10, used))


def require_room_to_shrink(used: int, size_gib: int) -> None:
    if used > size_gib * GIB:
        raise WouldLoseData(
            f"The share holds {used / GIB:.2f} GiB, so it cannot shrink to {size_gib} GiB without "
            "possible data loss."
        )


def not_found(noun: str, reference: str) -> DriverError:
    return DriverError(f"The back end has no {noun} '{reference}'.")
