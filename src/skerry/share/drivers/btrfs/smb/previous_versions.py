"""A share's snapshots as the Previous Versions of Windows, through Samba's shadow_copy2.

That module looks for a directory named after each snapshot's time. So each share has a directory
of such links, into one mount of all the snapshots, and a snapshot needs no mount of its own.
Clients reach them through their connection to the share, and so under the share's rules.
"""

import time
from functools import cache
from itertools import count
from pathlib import Path, PurePath

from skerry.core import files
from skerry.host import btrfs
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb import names
from skerry.share.drivers.ledger.records import SNAPSHOTS, Entry

_MODULE = "shadow_copy2"
_NAME = "@GMT-%Y.%m.%d-%H.%M.%S"


def settings(local: LocalServer, share: Entry) -> dict[str, str]:
    return {
        "vfs objects": _MODULE if _is_installed() else "",
        "shadow:mountpoint": str(names.directory_of(share)),
        "shadow:snapdir": str(Path("/state", _links_of(share))),
    }


def mounts(local: LocalServer, share: Entry) -> dict[Path, Path]:
    return {_snapshots_inside(share): local.top(share.subvolume.disk) / SNAPSHOTS}


def apply_to(local: LocalServer, entry: Entry) -> bool:
    """Return whether an entry is served by a Samba of Skerry's."""
    return entry.protocol == "CIFS" and not local.record.foreign_samba


def is_prepared(local: LocalServer, share: Entry) -> bool:
    """Return false for a share that was last exported by the first release."""
    return _directory(local, share).exists()


def prepare(local: LocalServer, share: Entry) -> None:
    """Make the directories that a share's settings name, and link the snapshots that it has."""
    directory = _directory(local, share)
    for each in (directory.parent, directory, *mounts(local, share).values()):
        each.mkdir(parents=True, exist_ok=True)
        each.chmod(0o755)  # smbd goes through them as the client's user.
    linked = _linked(directory)
    for snapshot in local.record.snapshots_of(share):
        if _target(snapshot) not in linked and local.path(snapshot.subvolume).exists():
            add(local, share, snapshot, None)


def add(local: LocalServer, share: Entry, snapshot: Entry, taken_at: int | None) -> None:
    """Show a snapshot under its time, or under the next second that no other snapshot has."""
    directory = _directory(local, share)
    is_reachable = PurePath(snapshot.subvolume.path).parent == PurePath(SNAPSHOTS)
    if is_reachable and _target(snapshot) not in _linked(directory):
        directory.mkdir(parents=True, exist_ok=True)
        seconds = count(taken_at or btrfs.created_at(local.path(snapshot.subvolume)))
        links = (directory / time.strftime(_NAME, time.gmtime(each)) for each in seconds)
        next(link for link in links if not link.is_symlink()).symlink_to(_target(snapshot))


def remove(local: LocalServer, entry: Entry) -> None:
    """Remove a snapshot's link, or a share's directory of them."""
    if not apply_to(local, entry):
        return
    files.remove_tree(_directory(local, entry))
    for share in (each for each in local.record.entries if each.name == entry.parent_name):
        if link := _linked(_directory(local, share)).get(_target(entry)):
            link.unlink()


def _linked(directory: Path) -> dict[Path, Path]:
    return {link.readlink(): link for link in files.children(directory)}


def _target(snapshot: Entry) -> Path:
    return _snapshots_inside(snapshot) / PurePath(snapshot.subvolume.path).name


def _snapshots_inside(entry: Entry) -> Path:
    return Path(f"/snapshots-{entry.subvolume.disk}")


def _links_of(share: Entry) -> Path:
    return Path("versions", PurePath(share.subvolume.path).name)


def _directory(local: LocalServer, share: Entry) -> Path:
    return local.directory / "smb" / _links_of(share)


@cache
def _is_installed() -> bool:
    """Debian 12 has the module in a package of its own, and Samba would refuse the share."""
    return any(Path("/usr").glob(f"lib*/*/samba/vfs/{_MODULE}.so"))
