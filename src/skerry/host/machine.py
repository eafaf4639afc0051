"""What one cloud has on this machine: its names, its daemons, its key and its disk space."""

import hashlib
import hmac
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from skerry.core.fields import GIB
from skerry.host.daemons import Daemons
from skerry.host.file_locks import file_lock as file_lock
from skerry.host.rpc import client, transport
from skerry.host.streams import Sender

SENDER_TARGET = "streams"  # The name under which every node exports its `Sender`.

_LOW_PART = 0.1
_QUIET_SECONDS = 600  # For the next part of a stream.


@dataclass(frozen=True)
class Machine:
    state_dir: Path

    @property
    def tag(self) -> str:
        """The prefix of every machine-wide name, so that two state directories never collide."""
        return "skerry-" + hashlib.sha256(bytes(self.state_dir)).hexdigest()[:10]

    def daemons(self, *family: str) -> Daemons:
        """Return one family of this cloud's daemons, or all of them."""
        return Daemons("/".join([self.tag, *family]))

    @property
    def key_file(self) -> Path:
        """The file with the key by which this node authenticates to the others."""
        return self.state_dir / "cluster.pem"

    @property
    def reserve_mark(self) -> Path:
        """A file that exists while part of the disk reserve has been released."""
        return self.state_dir / "reserve.drawn"

    def is_on_reserve(self, directory: Path) -> bool:
        """Whether the free space on a directory's disk is released reserve, and not for tenants."""
        return self.reserve_mark.exists() and device_of(directory) == device_of(self.state_dir)

    def space(self, directory: Path) -> "DiskSpace":
        """Measure what a directory's disk has for tenants."""
        found = disk_space(directory)
        return found._replace(free=0) if self.is_on_reserve(directory) else found

    def derived_key(self, purpose: str) -> bytes:
        """Derive a key from the cluster's. Every node gets the same, and it reveals nothing."""
        return hmac.digest(self.key_file.read_bytes(), purpose.encode(), "sha256")

    def sender(self, address: str | None) -> Sender:
        """Return what reads the data of the node at this address, or of this one."""
        if address is None:
            return Sender()
        connect = partial(
            transport.dial, address, self.key_file, transport.time_limit(_QUIET_SECONDS)
        )
        return cast("Sender", client.proxy([Sender], partial(client.call, connect, SENDER_TARGET)))


class DiskSpace(NamedTuple):
    """The size and the free space of a disk, in GiB."""

    total: float
    free: float

    @property
    def is_low(self) -> bool:
        return self.free < self.total * _LOW_PART


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def disk_space(directory: Path) -> DiskSpace:
    """Measure the disk that a directory is on, or will be on."""
    usage = shutil.disk_usage(nearest_existing(directory))
    return DiskSpace(round(usage.total / GIB, 2), round(usage.free / GIB, 2))


def device_of(directory: Path) -> int:
    """Identify the disk that a directory is on, or will be on."""
    return nearest_existing(directory).stat().st_dev
