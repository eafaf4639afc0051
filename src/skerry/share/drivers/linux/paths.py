"""Where a machine's directories really are, through symbolic links and bind mounts."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skerry.host import mounts
from skerry.host.mounts import Mount
from skerry.host.shell import Shell


class Location(NamedTuple):
    file_system: str
    path: Path  # From the top of the file system.

    def is_within(self, other: "Location") -> bool:
        return self.file_system == other.file_system and self.path.is_relative_to(other.path)


class Inode(NamedTuple):
    """What tells a directory from a later one at its path. Device numbers do not last."""

    number: int
    birth: float  # 0 where it is not known.

    def is_same(self, other: "Inode") -> bool:
        is_other_birth = self.birth and other.birth and self.birth != other.birth
        return self.number == other.number and not is_other_birth


def inode_of(shell: Shell, path: str) -> Inode | None:
    shown = shell.run("stat", "--format=%i %.6W", "--", path, accept=(0, 1)).split()
    return Inode(int(shown[0]), float(shown[1])) if shown else None


def resolve(shell: Shell, paths: Sequence[str]) -> dict[str, str]:
    """Return each path without symbolic links. It need not exist."""
    distinct = list(dict.fromkeys(paths))
    real = shell.run("realpath", "-mz", "--", *distinct).split("\0")[:-1] if distinct else []
    return dict(zip(distinct, real, strict=True))


class MountTable:
    """A machine's mounts. A path that it is asked about must contain no symbolic links."""

    def __init__(self, shell: Shell) -> None:
        self._mounts = mounts.parse(shell.run("cat", "/proc/self/mountinfo").split("\n")[:-1])

    def holder(self, path: str) -> Mount:
        return mounts.holder(self._mounts, Path(path))

    def is_mount_point(self, path: str) -> bool:
        return self.holder(path).point == Path(path)

    def location(self, path: str) -> Location:
        holder = self.holder(path)
        return Location(holder.number, holder.inside(Path(path)))

    def below(self, path: str) -> list[Mount]:
        """Return the mounts inside a directory, also those that only another path to it shows."""
        own = self.location(path)

        def is_inside(mount: Mount) -> bool:
            covered = self.location(str(mount.point.parent))
            return mount.point != mount.point.parent and covered.is_within(own)

        return [mount for mount in self._mounts if is_inside(mount)]

    def reached_from(self, path: str) -> list[Location]:
        """Return a directory, and each mount that a client could walk into from there."""
        inner = (each for each in self._mounts if each.point.is_relative_to(path))
        return [self.location(path), *(Location(each.number, each.root) for each in inner)]

    def path_to(self, location: Location) -> str | None:
        """Return a path that leads to a location, if a mount shows it."""
        for mount in self._mounts:
            if location.is_within(Location(mount.number, mount.root)):
                path = str(mount.point / location.path.relative_to(mount.root))
                if self.location(path) == location:
                    return path
        return None
