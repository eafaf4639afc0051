"""Making, copying and deleting the directories of shares and snapshots on a machine."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from skerry.core.errors import Refusal
from skerry.host import btrfs, streams
from skerry.share.drivers.linux import sizes
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.other_exports import SNAPSHOTS
from skerry.share.drivers.linux.paths import Location
from skerry.share.drivers.linux.sizes import LONG_SECONDS

_CREATE = """
mkdir -p -- "${1%/*}/"
[ -d "$1" ] || if [ "$2" = btrfs ]; then btrfs subvolume create "$1"; else mkdir -- "$1"; fi
chmod 777 -- "$1"; sync -f -- "$1"
"""
# A command goes on when its connection is lost. The lock keeps a second attempt from racing it.
_EMPTY = f"""
exec 9<"$1"; flock 9; cd "$1"
find . -mindepth 1 -maxdepth 1 ! -name {SNAPSHOTS} -exec rm -rf --one-file-system {{}} +
"""
_COPY = f"""{_EMPTY}
find "$2" -mindepth 1 -maxdepth 1 ! -name {SNAPSHOTS} -print0 |
  xargs -0 -r -x -s 2000000 cp --archive --reflink=auto --target-directory=. --
chown --reference="$2" .; chmod --reference="$2" .; touch --reference="$2" .; sync -f .
"""
_REPLACE = f"""{_EMPTY}
cp --archive --reflink=auto -- "$2/." .; sync -f .
"""
# The files would inherit a default ACL of the directory above.
_UNPACK = """
[ -d "${1%/*}" ] || mkdir -m 711 -- "${1%/*}"
mkdir -m 700 -- "$1"; cd "$1"; shift
setfacl --remove-all . 2>/dev/null || :
"$@" --extract; sync -f .
"""
_SNAPSHOT = """
[ -d "${2%/*}" ] || mkdir -m 711 -- "${2%/*}"
[ -d "$2" ] || btrfs subvolume snapshot -r "$1" "$2"
"""
_DELETE_SUBVOLUME = f"""
rmdir -- "$1/{SNAPSHOTS}" 2>/dev/null || :
btrfs subvolume delete --commit-after "$1"
case $1 in */{SNAPSHOTS}/*) rmdir -- "${{1%/*}}" 2>/dev/null || :;; esac
"""
_DELETE_COPY = """rm -rf --one-file-system -- "$1"; rmdir -- "${1%/*}" 2>/dev/null || :"""
_DELETE = f"""{_EMPTY}
rm -rf --one-file-system {SNAPSHOTS}; cd /
[ "$2" = keep ] || rmdir -- "$1"
"""


def exists(server: FileServer, directory: str) -> bool:
    return not server.shell.capture(["test", "-d", directory], b"", 60).returncode


def create(server: FileServer, directory: str) -> None:
    kind = server.mounts.holder(directory).fstype if server.has("btrfs") else ""
    server.shell.script("Making the share's directory", _CREATE, directory, kind, timeout=600)


def copy(server: FileServer, source: str, directory: str, size_gib: int) -> None:
    """Give a directory the files of a snapshot, in place, so that its export and mounts stay."""
    with _unlimited(server, directory, size_gib):
        server.shell.script("Copying the snapshot", _COPY, directory, source, timeout=LONG_SECONDS)


def replace(server: FileServer, source: str, directory: str, size_gib: int) -> None:
    """Like `copy`, from a directory that `unpack` has made."""
    with _unlimited(server, directory, size_gib):
        server.shell.script("Copying the backup", _REPLACE, directory, source, timeout=LONG_SECONDS)


def unpack(server: FileServer, archive: Iterable[bytes], directory: str) -> None:
    """Make a directory, at a path that `beside` gave, from the output of tar."""
    command = ("sh", "-ec", _UNPACK, "sh", directory, *streams.TAR)
    server.shell.feed(archive, *command, timeout=LONG_SECONDS)


def delete_working_copy(server: FileServer, directory: str) -> None:
    if sizes.is_subvolume(server, directory):
        server.shell.script("btrfs", _DELETE_SUBVOLUME, directory, timeout=LONG_SECONDS)
    else:
        server.shell.script("Deleting the files", _DELETE_COPY, directory, timeout=LONG_SECONDS)


def delete(server: FileServer, directory: str) -> None:
    """Delete a directory with its files. A mount point is only emptied."""
    if not exists(server, directory):
        return
    is_mounted = server.mounts.is_mount_point(directory)
    if sizes.is_subvolume(server, directory) and not is_mounted:
        server.shell.script("btrfs", _DELETE_SUBVOLUME, directory, timeout=LONG_SECONDS)
        return
    if sizes.limit(server, directory):
        sizes.set_limit(server, directory, None)
    top = "keep" if is_mounted else "remove"
    server.shell.script("Deleting the files", _DELETE, directory, top, timeout=LONG_SECONDS)


def snapshot_directory(server: FileServer, share: str, name: str) -> str:
    if not sizes.is_subvolume(server, share):
        raise Refusal(f"{share} is not a btrfs subvolume, so it has no snapshots.")
    return beside(server, share, name)


def beside(server: FileServer, share: str, name: str) -> str:
    """Return where a copy of a share goes: beside it, or inside one that is a mount point."""
    parent = share if server.mounts.is_mount_point(share) else Path(share).parent
    return str(Path(parent, SNAPSHOTS, name))


def take_snapshot(server: FileServer, share: str, directory: str) -> None:
    server.shell.script("Taking the snapshot", _SNAPSHOT, share, directory, timeout=3600)


def snapshots(server: FileServer, share: str) -> list[str]:
    """Return the read-only snapshots of a share that a path of the machine leads to."""
    if not sizes.is_subvolume(server, share):
        return []
    own = re.search(r"\bUUID:\s+(\S+)", server.shell.run("btrfs", "subvolume", "show", share))
    listed = server.shell.run("btrfs", "subvolume", "list", "-qRura", share)
    top = server.mounts.location(share)
    found = (
        _path_of(server, top, path)
        for parent, _, _, path in btrfs.LISTED.findall(listed)
        if own and parent == own[1]
    )
    return sorted(filter(None, found))


def require_snapshot(server: FileServer, share: str, snapshot: str) -> None:
    if snapshot not in snapshots(server, share):
        raise Refusal(f"{snapshot} is no longer a read-only snapshot of {share}.")


@contextmanager
def _unlimited(server: FileServer, directory: str, size_gib: int) -> Iterator[None]:
    """Lift a limit meanwhile, since btrfs counts deleted files until it has reclaimed them."""
    if sizes.limit(server, directory) is not None:
        sizes.set_limit(server, directory, None)
    yield
    if sizes.can_limit(server, directory):
        sizes.set_limit(server, directory, size_gib)


def _path_of(server: FileServer, share: Location, listed: str) -> str | None:
    """btrfs gives a path from the top, but without that mark if it is inside the one asked."""
    if listed.startswith("<FS_TREE>/"):
        return server.mounts.path_to(share._replace(path=Path(listed.removeprefix("<FS_TREE>"))))
    inside = share.path / listed if not Path("/", listed).is_relative_to(share.path) else None
    return server.mounts.path_to(share._replace(path=inside or Path("/", listed)))
