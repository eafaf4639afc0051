"""What a volume driver does. Every call is safe to repeat.

A call that makes a disk replaces any that has its name, and never leaves a partial one there.
A disk with a key is a LUKS file. A copy holds the same data under its own key, or under none.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from skerry.core.backend import when_gone
from skerry.core.errors import DriverError
from skerry.host.disk_images import DiskImage
from skerry.host.luks import Key
from skerry.host.requirements import Requirement
from skerry.storage.driver import StorageDriver

CAPABILITIES = {
    "thin_provisioning_support": True,
    "thick_provisioning_support": True,
    "multiattach": True,
    "QoS_support": True,
    "consistent_group_snapshot_enabled": True,
}
CONNECTION = "connection"
ISCSI_LUN = 1

DiskKind = Literal["volume", "snapshot", "replica"]

IoLimits = Mapping[str, int]
"""Keyed as the `limits` of QEMU's throttle-group object: {"iops-total": 100, "bps-read": 4096}."""


class MissingDisk(DriverError):
    """The pool is usable, and has no such disk."""


class Disk(NamedTuple):
    pool: str
    id: str
    kind: DiskKind = "volume"
    key: Key | None = None  # Only a call that reads or writes the data needs it for a snapshot.

    @property
    def suffixes(self) -> tuple[str, ...]:
        """What names it besides its id. A volume under another key is another disk.

        So a retype can hold both in one pool, and neither is ever opened as the other.
        """
        return (self.key.id, self.kind) if self.key and self.kind == "volume" else (self.kind,)

    @property
    def inventory_kind(self) -> str:
        """What the audit calls it, such as "snapshot in pool1"."""
        return f"{' '.join(reversed(self.suffixes))} in {self.pool}"

    def missing_error(self) -> MissingDisk:
        return MissingDisk(f"The disk of {self.kind} {self.id} is missing.")


class Connection(NamedTuple):
    """How an external consumer, or a guest on another node, reaches a volume."""

    id: str
    protocol: str  # "iscsi" or "nbd".
    address: str
    port: int
    name: str  # The iSCSI target's, or the NBD export's.
    username: str  # For CHAP.
    password: str
    read_only: bool
    shared: bool  # Others may have the volume open for writing too.
    limits: IoLimits
    # A UUID that names the disk to iSCSI consumers. A connection from format 1 has none, and keeps
    # the numbers that its consumer knows: multipath fails a disk whose WWN changes.
    serial: str | None = None
    tls: bool = False  # A connection between nodes uses it, unless format 1 made the connection.
    decrypts: bool = False  # The server does, since the consumer has no key. Only for NBD.

    @property
    def portal(self) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{host}:{self.port}"


class VolumeDriver(StorageDriver, Protocol):
    def describe(self) -> str:
        """Tell an operator, in a sentence, where the disks are and how they are cloned."""

    def start(self) -> None:
        """Make the pools usable again, after `stop` or a reboot."""

    def stop(self) -> None:
        """Close every connection and unmount the pools, keeping all data."""

    def create(self, disk: Disk, size_gib: int) -> None:
        """Make a blank disk."""

    def create_from_snapshot(self, disk: Disk, snapshot: Disk) -> None: ...

    def clone(self, disk: Disk, source: Disk) -> None:
        """Make a disk from another of this back end, in any of its pools."""

    def copy_in(self, disk: Disk, source: Path, source_key: Key | None = None) -> None:
        """Make a disk from a file, which is the `local_path` of another back end's disk."""

    def move_in(self, disk: Disk, source: Disk, size_gib: int, *, thick: bool) -> None:
        """Turn another disk of the pool into this one, extended. A failure changes no data here."""

    def clone_image(self, disk: Disk, image: DiskImage) -> bool:
        """Make a disk from an image without copying it, or return False and do nothing."""

    def write_image(self, disk: Disk, image: DiskImage) -> None:
        """Attach a blank disk, convert an image into it, and detach it."""

    def read_image(self, disk: Disk, image: DiskImage) -> None:
        """Write a disk's content to a new image file."""

    def link_as_image(self, disk: Disk, link: Path) -> None:
        """Make a disk readable as a raw image at this path, without copying it."""

    def extend(self, disk: Disk, size_gib: int, *, thick: bool) -> None:
        """Grow a disk, which may be in use. A thick one takes all its space now."""

    def create_snapshot(self, snapshot: Disk, source: Disk) -> None:
        """Copy a disk byte for byte, so that the snapshot has its source's key."""

    def revert(self, disk: Disk, snapshot: Disk) -> None: ...

    @when_gone(None)
    def delete(self, disk: Disk) -> None:
        """Remove a disk, or what a failed call left of it."""

    def local_path(self, disk: Disk) -> Path:
        """Return the file that a guest on this machine opens."""

    def backup_file(self, disk: Disk, room: int = 0) -> Path:
        """Return the file that a backup reads, or that a restore replaces with `room` bytes."""

    def manageable(self, pool: str) -> Mapping[str, int]:
        """Return the size in GiB of each unmanaged disk of a pool, by name. It must be quick."""

    def unmanaged_format(self, pool: str, name: str) -> str:
        """Return "raw", or the image format that one of those disks appears to have."""

    def manage(self, disk: Disk, name: str) -> None: ...

    def unmanage(self, disk: Disk, name: str) -> None:
        """Make a disk unmanaged under this name, if it exists. No unmanaged disk is replaced."""

    def connection_requirements(self, protocol: str) -> Sequence[Requirement]: ...

    def is_port_free(self, address: str, port: int) -> bool: ...

    def open_connection(self, disk: Disk, connection: Connection) -> None:
        """Serve a disk until `close_connection`. A connection that is open is not disturbed."""

    @when_gone(None)
    def close_connection(self, connection_id: str) -> None:
        """Stop serving, and cut off whoever is connected."""

    def connections(self) -> Sequence[str]:
        """Return the ids of the open connections. It must be quick."""

    def pause_connection(self, connection_id: str) -> AbstractContextManager[None]:
        """Delay the writes that come through a connection until the block ends."""
