"""Finding what else the machine keeps in a plain directory, before that is deleted or moved.

A subvolume was made to hold one thing. An export may be of any directory, such as /home.
"""

import pwd
import sys
from collections.abc import Iterator
from pathlib import Path

from skerry.core.errors import Refusal
from skerry.host import btrfs, mounts
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.ledger.records import Entry

# No share owns these, nor anything below the first kind.
_SYSTEM_TREES = ("/boot", "/dev", "/etc", "/proc", "/sys", "/usr")
_SYSTEM_DIRECTORIES = ("/home", "/opt", "/run", "/tmp", "/var/lib", "/var/log", "/var/tmp")


def require_none(local: LocalServer, entry: Entry, action: str) -> None:
    """Refuse unless the directory is the share's alone. `action` is as in "was not deleted"."""
    for use in _uses(local, entry):
        raise Refusal(
            f"The share was not {action}, because its directory {use}. "
            "Unmanage the share to leave its files as they are."
        )


def _uses(local: LocalServer, entry: Entry) -> Iterator[str]:
    table, path = mounts.table(), local.path(entry.subvolume).resolve()
    holder = mounts.holder(table, path)
    inside = holder.inside(path)

    def holds(other: Path) -> bool:
        """Follow mounts, since the machine may reach the directory by several paths."""
        mount = mounts.holder(table, real := other.resolve())
        return mount.number == holder.number and mount.inside(real).is_relative_to(inside)

    for kept, what in _kept_by_the_machine(local):
        if holds(kept):
            yield f"holds {kept}, {what}"
    same = [each for each in table if each.number == holder.number]
    paths = [m.point / inside.relative_to(m.root) for m in same if inside.is_relative_to(m.root)]
    for tree in _SYSTEM_TREES:
        if any(each.is_relative_to(tree) for each in paths):
            yield f"is a part of {tree}"
    own = (holder, mounts.holder(table, Path(entry.foreign_directory or path).resolve()))
    for mount in table:
        if mount.point not in paths and any(map(mount.point.is_relative_to, paths)):
            yield f"has a file system mounted in it, at {mount.point}"
        is_own = mount in own or mount.point.is_relative_to(local.directory)
        if mount in same and mount.root.is_relative_to(inside) and not is_own:
            yield f"is also mounted at {mount.point}"
    if holder.fstype == "btrfs":
        for each in btrfs.subvolumes(local.top(entry.subvolume.disk)):
            if Path("/", each.path).is_relative_to(inside):
                yield f"holds the subvolume {each.path}"


def _kept_by_the_machine(local: LocalServer) -> Iterator[tuple[Path, str]]:
    for name in (*_SYSTEM_TREES, *_SYSTEM_DIRECTORIES):
        yield Path(name), "a directory of the system"
    yield local.directory, "Skerry's own state"
    yield Path(sys.prefix), "Skerry's own program"
    for account in pwd.getpwall():
        if Path(account.pw_dir).is_absolute() and Path(account.pw_dir).exists():
            yield Path(account.pw_dir), f"the home of {account.pw_name}"
    for image in mounts.looped_files(Path("/")):
        yield image, "the image of a file system"
    if config := Ganesha(local).configuration():
        for file in config.texts:
            yield config.name_of(file), "a part of Ganesha's configuration"
    for path in local.record.foreign_samba.files if local.record.foreign_samba else ():
        yield Path(path), "a part of Samba's configuration or state"
