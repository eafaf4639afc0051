"""Where a share's working copy is: on its own file system, or in the server's directory."""

from contextlib import suppress
from pathlib import Path

from skerry.backup.repositories.protocol import TREE
from skerry.core import files
from skerry.host import btrfs
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.ledger.records import Entry

DIRECTORY = "skerry-backups"


def path_of(local: LocalServer, entry: Entry) -> Path:
    top = local.directory if entry.is_directory else local.top(entry.subvolume.disk)
    return _below(top, entry)


def exists(local: LocalServer, entry: Entry) -> bool:
    """This mounts nothing, so it needs no lock."""
    top = local.directory if entry.is_directory else local.mount_point(entry.subvolume.disk)
    return _below(top, entry).exists()


def renew(local: LocalServer, entry: Entry) -> Path:
    """Return the free path of a new working copy."""
    drop(local, entry)
    (path := path_of(local, entry)).parent.mkdir(mode=0o700, parents=True)
    return path


def drop(local: LocalServer, entry: Entry) -> None:
    if btrfs.is_subvolume(path := path_of(local, entry)) and not entry.is_directory:
        btrfs.delete(path)
    files.remove_tree(path.parent)
    with suppress(OSError):  # Another share has one.
        path.parent.parent.rmdir()


def _below(top: Path, entry: Entry) -> Path:
    return top / DIRECTORY / str(entry.owner_id) / TREE
