"""The files by which an administrator's daemon turns names into addresses and netgroups.

A sandbox has none of them. Without a copy, a daemon that Skerry starts again would no longer know
the clients that its configuration names.
"""

from pathlib import Path

from skerry.core import files
from skerry.host import processes
from skerry.share.drivers.btrfs.local_server import LocalServer

_FILES = ("nsswitch.conf", "host.conf", "hosts", "resolv.conf", "netgroup")


def keep_copy(local: LocalServer, root: Path) -> None:
    """Copy the files of a process that has this root."""
    for name in _FILES:
        copy = local.directory / "etc" / name
        file = root / processes.resolve(root, Path("/etc", name)).relative_to("/")
        if not file.is_file():
            files.remove(copy)
        elif not copy.exists() or copy.read_bytes() != file.read_bytes():
            with files.building(copy) as new:
                new.write_bytes(file.read_bytes())
                new.chmod(0o644)  # A daemon's thread may be acting as a client's user.


def binds(local: LocalServer) -> dict[Path, Path]:
    """Return the copies, by the paths at which a sandbox needs them."""
    return {Path("/etc", copy.name): copy for copy in files.children(local.directory / "etc")}
