"""The size of a directory: a project quota on XFS and ext4, and a quota group on btrfs.

Skerry turns quotas on for no file system. Where they are off, a share's size is only recorded.
"""

import re
import zlib
from contextlib import suppress

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host.mounts import Mount
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.paths import Location

LONG_SECONDS = 24 * 3600  # For a program that visits every file of a share.
_SUBVOLUME_INODE = "256"
_FIRST_PROJECT = 1 << 30  # Far above the ids that people choose.
# A directory that passes its project on refuses a rename of a file from another project. So the
# files come first, and the directories follow. A file that goes away meanwhile is no failure.
_JOIN_PROJECT = """
id=$1; cd "$2"
join() { find . -xdev -depth -type "$@" -exec chattr -p "$id" $flag {} + 2>/dev/null || :; }
flag=; join f
flag=+P; join d
flag=; join f
chattr -p "$id" +P .
"""
# xfs_quota also reaches links and special files, which chattr cannot open.
_JOIN_XFS_PROJECT = """cd "$2"; xfs_quota -x -c "project -s -p . $1" "$3" >/dev/null 2>&1 || :"""


def is_subvolume(server: FileServer, directory: str) -> bool:
    if server.mounts.holder(directory).fstype != "btrfs" or not server.has("btrfs"):
        return False
    inode = server.shell.run("stat", "--format=%i", "--", directory, accept=(0, 1))
    return inode.strip() == _SUBVOLUME_INODE


def has_quotas(server: FileServer, mount: Mount) -> bool:
    """Whether a file system enforces limits, and the machine has the programs that set them."""
    if mount.fstype == "btrfs":
        command = ["btrfs", "qgroup", "show", "-f", str(mount.point)]
        return server.has("btrfs") and not server.shell.capture(command, b"", 60).returncode
    program = {"xfs": "xfs_quota", "ext4": "setquota"}.get(mount.fstype, "")
    return "prjquota" in mount.options and server.has(program) and server.has("chattr")


def can_limit(server: FileServer, directory: str) -> bool:
    mount = server.mounts.holder(directory)
    is_fit = mount.fstype != "btrfs" or is_subvolume(server, directory)
    return is_fit and has_quotas(server, mount)


def used(server: FileServer, directory: str) -> int:
    """Return the bytes that a directory's files take."""
    command = ("du", "--summarize", "--one-file-system", "--block-size=1", "--", directory)
    # It fails if a file goes away under it, and still gives the sum of the rest.
    printed = server.shell.run(*command, timeout=LONG_SECONDS, accept=(0, 1))
    if not (found := re.match(r"\d+", printed)):
        raise Refusal(f"The directory {directory} is missing on the file server.")
    return int(found[0])


def used_by_quota(server: FileServer, directory: str) -> int | None:
    """Return the bytes that a directory's own quota has counted, which visits no file."""
    with suppress(DriverError):  # The directory is missing.
        if not limit(server, directory):
            return None
        run = server.shell.run
        if server.mounts.holder(directory).fstype == "btrfs":
            shown = run("btrfs", "qgroup", "show", "--raw", "-f", directory)
            return int(shown.split("\n")[-2].split()[1])
        # Within a project that has a limit, the kernel gives the project's figures.
        return int(run("df", "--block-size=1", "--output=used", "--", directory).split()[-1])
    return None


def limit(server: FileServer, directory: str) -> int | None:
    """Return the bytes that a directory may hold, if it has a limit of its own."""
    if not can_limit(server, directory):
        return None
    mount, run = server.mounts.holder(directory), server.shell.run
    if mount.fstype == "btrfs":
        most = run("btrfs", "qgroup", "show", "--raw", "-rf", directory).split("\n")[-2].split()[3]
        return int(most) if most.isdigit() else None
    if not (project := _own_project(server, directory)):
        return None
    if mount.fstype == "xfs":
        shown = run("xfs_quota", "-x", "-c", f"quota -p -b -N -v {project}", mount.device)
        kib = re.search(r"\s\d+\s+\d+\s+(\d+)\s", shown)
    else:
        shown = run("repquota", "--project", "--no-names", "--output=csv", mount.device)
        kib = re.search(rf"(?m)^#{project},\w+,\w+,\d+,\d+,(\d+),", shown)
    return int(kib[1]) * 1024 or None if kib else None


def set_limit(server: FileServer, directory: str, size_gib: int | None) -> None:
    """Limit a directory, or with None lift its limit. The caller has checked `can_limit`."""
    mount, shell = server.mounts.holder(directory), server.shell
    if mount.fstype == "btrfs":
        shell.run(
            "btrfs", "qgroup", "limit", str(size_gib * GIB if size_gib else "none"), directory
        )
        return
    if not (project := _own_project(server, directory)):
        if size_gib is None:
            return
        project = _FIRST_PROJECT + zlib.crc32(directory.encode()) % _FIRST_PROJECT
        # The top directory joins last, so an interrupted call begins again.
        arguments = (str(project), directory, mount.device)
        shell.script("Setting a quota", _JOIN_PROJECT, *arguments, timeout=LONG_SECONDS)
        if mount.fstype == "xfs":
            shell.script("Setting a quota", _JOIN_XFS_PROJECT, *arguments, timeout=LONG_SECONDS)
    kib = (size_gib or 0) * GIB // 1024
    if mount.fstype == "xfs":
        shell.run("xfs_quota", "-x", "-c", f"limit -p bsoft=0 bhard={kib}k {project}", mount.device)
    else:
        shell.run("setquota", "--project", str(project), "0", str(kib), "0", "0", mount.device)


def _own_project(server: FileServer, directory: str) -> int | None:
    """Return the project of a directory, unless it only has that of the directory above."""

    def project_of(path: str) -> int:
        return int(server.shell.run("lsattr", "-dp", "--", path).split()[0])

    own, location = project_of(directory), server.mounts.location(directory)
    above = server.mounts.path_to(Location(location.file_system, location.path.parent))
    is_inherited = above and location.path.name and project_of(above) == own
    return own if own and not is_inherited else None
