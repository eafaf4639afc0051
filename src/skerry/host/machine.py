"""One cloud's share of the machine."""

import fcntl
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skerry.core.fields import GIB
from skerry.host.daemons import Daemons


@dataclass(frozen=True)
class Machine:
    state_dir: Path

    @property
    def tag(self) -> str:
        """Starts every machine-wide name, so that two state directories never collide."""
        return "skerry-" + hashlib.sha256(bytes(self.state_dir)).hexdigest()[:10]

    def daemons(self, *family: str) -> Daemons:
        """Return one family of this cloud's daemons, or all of them."""
        return Daemons("/".join([self.tag, *family]))


class DiskSpace(NamedTuple):
    """In GiB."""

    total: float
    free: float


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def disk_space(directory: Path) -> DiskSpace:
    """Measure the disk that a directory is on, or will be on."""
    usage = shutil.disk_usage(nearest_existing(directory))
    return DiskSpace(round(usage.total / GIB, 2), round(usage.free / GIB, 2))


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Exclude other threads and other processes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
