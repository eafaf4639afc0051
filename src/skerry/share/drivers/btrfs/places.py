"""Where the directory of an administrator's export really is, so that it is found after a reboot.

Skerry mounts a btrfs file system for itself, since snapshots need the top of it. Any other it uses
where the machine has it mounted, and never mounts: only the administrator knows the options.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skerry.core.errors import Refusal
from skerry.host import btrfs, mounts, processes, programs
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.ledger.records import Entry, SubvolumePath

Places = dict[str, SubvolumePath | None]  # By the directory that an export names.


class View:
    """The files as one process sees them, which may have mounts of its own."""

    def __init__(self, local: LocalServer, pid: int) -> None:
        self._record, self._root = local.record, Path(f"/proc/{pid}/root")
        self._mounts, self._machine = mounts.table(pid), mounts.table()
        self._identities: dict[str, str] = {}

    def places_of(self, directories: Iterable[Path], earlier: Places) -> Places:
        """Return each directory's place. One that is missing now keeps its `earlier` place."""
        return {
            str(each): self._place_of(each) if is_in(self._root, each) else earlier.get(str(each))
            for each in directories
        }

    def _place_of(self, directory: Path) -> SubvolumePath | None:
        """Return a directory's place, and record its disk. None if Skerry cannot reach it."""
        real = processes.resolve(self._root, directory)
        holder = mounts.holder(self._mounts, real)
        inside = holder.inside(real)
        if holder.fstype == "btrfs":
            disk = btrfs.fsid(self._root / holder.point.relative_to("/"))
            # A loop device's number, and a disk's name, can change at a reboot.
            source = mounts.backing_file(holder.device) or f"UUID={disk}"
            self._record.foreign_disks[disk] = str(source)
            return SubvolumePath(disk, str(inside.relative_to("/")))
        if not (path := reach(self._machine, holder.number, inside)):
            return None
        if holder.number not in self._identities:
            self._identities[holder.number] = _identity(mounts.holder(self._machine, path))
        return SubvolumePath(
            self._identities[holder.number], str(inside.relative_to("/")), str(path)
        )


def is_in(root: Path, directory: Path) -> bool:
    """Return whether a process with this root has a directory."""
    return (root / processes.resolve(root, directory).relative_to("/")).is_dir()


def reach(table: Sequence[mounts.Mount], number: str, inside: Path) -> Path | None:
    """Return a path to a part of a file system, through the mount that shows most of that.

    So it does not depend on a bind mount, which a reboot may not bring back.
    """
    showing = (each for each in table if each.number == number and inside.is_relative_to(each.root))
    for mount in sorted(showing, key=lambda each: len(each.root.parts)):
        path = mount.point / inside.relative_to(mount.root)
        holder = mounts.holder(table, path)
        if holder.number == number and holder.inside(path) == inside:  # Or another covers it.
            return path
    return None


def is_mounted(place: SubvolumePath) -> bool:
    """Return whether a place's path leads to its file system, and not to what that had covered."""
    if not place.mounted_at:
        return True
    holder = mounts.holder(mounts.table(), path := Path(place.mounted_at))
    is_same_path = path.resolve() == path and holder.inside(path) == Path("/", place.path)
    return is_same_path and _identity(holder) == place.disk


def is_own_mount(place: SubvolumePath, point: Path) -> bool:
    """Return whether a mount at this point is the file system's own, and no bind of a part."""
    return place.path == "." or place.mounted_at == str(point)


def require_mounted(local: LocalServer, entry: Entry) -> Path:
    """Return the path of an entry's files."""
    if not is_mounted(place := entry.subvolume):
        raise Refusal(
            f"The share's file system ({place.disk}) is not mounted where it was, so "
            f"{place.mounted_at} is not the share's directory. Mount it, or unmanage the share."
        )
    return local.path(place)


def binds(local: LocalServer, served: Places) -> dict[Path, Path]:
    """Return what to mount at each of these directories, for a daemon that Skerry starts.

    One whose file system is not there is left out, so that no client writes to the wrong disk.
    """
    return {
        Path(directory): local.path(place) if place else Path(directory)
        for directory, place in served.items()
        if place is None or is_mounted(place)
    }


def uuid_of(mount: mounts.Mount) -> str | None:
    if not Path(mount.device).is_block_device():
        return None
    probe = ("blkid", "--probe", "--match-tag", "UUID", "--output", "value", mount.device)
    return programs.run(*probe, accept=(0, 2)).strip() or None


def _identity(mount: mounts.Mount) -> str:
    """Name a file system in a way that outlasts a reboot: by its UUID, if it has one."""
    return uuid_of(mount) or f"{mount.fstype}:{mount.device}"
