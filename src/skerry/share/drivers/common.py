"""What Skerry's own share drivers have in common, besides the ledger."""

from collections.abc import Mapping

from skerry.core.errors import DriverError
from skerry.core.fields import MAX_INTEGER
from skerry.share.drivers.protocol import SIZE_ENFORCED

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


def not_found(noun: str, reference: str) -> DriverError:
    return DriverError(f"The back end has no {noun} '{reference}'.")
