"""What a volume driver does. Every call is safe to repeat."""

from pathlib import Path
from typing import Protocol

from skerry.host.disk_images import DiskImage
from skerry.storage.driver import StorageDriver

CAPABILITIES = {
    "storage_protocol": "file",
    "thin_provisioning_support": True,
    "thick_provisioning_support": False,
    "multiattach": True,
}


def disk_in(pool: str) -> str:
    """The kind of item that a volume is."""
    return f"disk in {pool}"


class VolumeDriver(StorageDriver, Protocol):
    def create(self, pool: str, volume_id: str, size_gib: int, image: DiskImage | None) -> None:
        """Make a disk that is blank or starts with an image."""

    def delete(self, pool: str, volume_id: str) -> None:
        """Remove a disk, or what a failed `create` left of it."""

    def local_path(self, pool: str, volume_id: str) -> Path:
        """Return the raw disk that a guest on this machine opens."""
