"""btrfs file systems in sparse files, and their subvolumes. Every change is safe to repeat."""

import fcntl
import os
import re
import struct
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import mounts, programs

_FS_INFO = 0x8400941F  # BTRFS_IOC_FS_INFO.
_RESCAN_STATUS = 0x8040942D  # BTRFS_IOC_QUOTA_RESCAN_STATUS.
_ROOT_INODE = 256  # Of every subvolume.
_SUBVOLUME_INFO = 0x81F8943C  # BTRFS_IOC_GET_SUBVOL_INFO.
_FLAGS_AT, _CTRANSID_AT, _OTIME_AT = 288, 344, 392  # In what that returns.
_START_SYNC = 0x80089418  # BTRFS_IOC_START_SYNC.
_QGROUP_LIMIT, _MAX_REFERENCED = 0x8030942B, 1  # BTRFS_IOC_QGROUP_LIMIT, and which limit.
_GET_FLAGS, _SET_FLAGS, _NO_COW = 0x80086601, 0x40086602, 0x800000  # As `chattr +C` uses them.
_LONG = 24 * 3600
LISTED = re.compile(r"parent_uuid (\S+) +received_uuid (\S+) +uuid (\S+) +path (.*)")


class Subvolume(NamedTuple):
    path: str  # From the top of the file system.
    uuid: str
    parent_uuid: str | None  # Of the subvolume that it is a snapshot of.
    received: bool
    read_only: bool


class Usage(NamedTuple):
    """The space that a subvolume uses and may use, in bytes."""

    used: int
    limit: int | None


class QuotaGroup(NamedTuple):
    """A subvolume's quota group at this instant, in bytes."""

    charge: int  # With the data that is not yet committed, and without what that will free.
    limit: int | None
    uncommitted: int  # Set aside for metadata. It grows with every change until the next commit.


def make(image: Path, size: int) -> None:
    if not image.exists():
        with files.building(image) as partial:
            os.truncate(partial, size)
            programs.run("mkfs.btrfs", "--quiet", "--nodiscard", "--metadata", "single", partial)


def fill_image(top: Path) -> None:
    """Let a file system use all of its image, which was made longer before it was mounted."""
    programs.run("btrfs", "filesystem", "resize", "max", top, timeout=600)


def mount_top(source: str, point: Path) -> None:
    """Mount a whole file system, given its image, its device or "UUID=..."."""
    is_image = Path(source).is_file()
    options = "subvolid=5,noatime" + (",loop,discard=async" if is_image else "")
    mounts.mount(source, point, "--types", "btrfs", "--options", options)


def fsid(path: Path) -> str:
    return str(uuid.UUID(bytes=_ask(path, _FS_INFO)[16:32]))


def is_read_only(subvolume: Path) -> bool:
    return bool(struct.unpack_from("Q", _ask(subvolume, _SUBVOLUME_INFO), _FLAGS_AT)[0] & 1)


def last_change(subvolume: Path) -> int:
    """Return the transaction that last changed a file. A snapshot starts with its source's."""
    return int(struct.unpack_from("Q", _ask(subvolume, _SUBVOLUME_INFO), _CTRANSID_AT)[0])


def created_at(subvolume: Path) -> int:
    """Return when a subvolume was made or received, in seconds since 1970."""
    return int(struct.unpack_from("Q", _ask(subvolume, _SUBVOLUME_INFO), _OTIME_AT)[0])


def quota_is_sound(top: Path) -> bool:
    """Whether quota is consistent. While it is not, limits silently stop working."""
    try:
        return (_qgroups(top) / "inconsistent").read_text().strip() == "0"
    except FileNotFoundError:  # Quota is off, or the kernel is older than 6.1 and does not tell.
        return _qgroups(top).exists()


def is_rescanning(top: Path) -> bool:
    return any(_ask(top, _RESCAN_STATUS)[:8])


def start_quota(top: Path) -> bool:
    """Turn quota on, and return whether limits hold yet. A rescan goes on in the background."""
    if not _qgroups(top).exists():
        programs.run("btrfs", "quota", "enable", top)
    with suppress(FileNotFoundError):  # Or deleting a large snapshot marks it inconsistent.
        (_qgroups(top) / "drop_subtree_threshold").write_text("8")
    if not (is_rescanning(top) or quota_is_sound(top)):
        try:
            programs.run("btrfs", "quota", "rescan", top, timeout=600)
        except DriverError:
            if not (is_rescanning(top) or quota_is_sound(top)):  # Or another thread was first.
                raise
    return not is_rescanning(top) and quota_is_sound(top)


def enforce_quota(top: Path) -> None:
    """Return once limits are enforced. A rescan reads the whole file system, so hold no lock."""
    if not start_quota(top):
        programs.run("btrfs", "quota", "rescan", "-W", top, timeout=_LONG)


def is_subvolume(path: Path) -> bool:
    return path.is_dir() and path.stat().st_ino == _ROOT_INODE


def create(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        programs.run("btrfs", "subvolume", "create", path)


def overwrite_in_place(directory: Path) -> None:
    """Turn copy-on-write off, and checksums with it, for a directory's new files."""
    (flags,) = struct.unpack_from("I", _ask(directory, _GET_FLAGS))
    _ask(directory, _SET_FLAGS, struct.pack("I", flags | _NO_COW))


def snapshot(source: Path, path: Path, *, read_only: bool) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-r"] if read_only else []
        programs.run("btrfs", "subvolume", "snapshot", *flags, source, path, timeout=600)


def delete(path: Path) -> None:
    if path.exists():
        programs.run("btrfs", "subvolume", "delete", "--commit-after", path, timeout=600)


def trim(top: Path) -> None:
    """Give the blocks of deleted subvolumes back to the disk under an image."""
    commit(top)  # This also wakes the kernel's cleaner.
    programs.run("btrfs", "subvolume", "sync", top, timeout=600)
    commit(top)
    programs.run("fstrim", top, timeout=600)


def limit(path: Path, size: int | None) -> None:
    """Set a subvolume's size, and commit it, so that a power cut loses neither."""
    programs.run("btrfs", "qgroup", "limit", str(size or "none"), path)
    commit(path)


def move_limit(path: Path, size: int) -> None:
    """Set a subvolume's limit at once, with no commit."""
    _ask(path, _QGROUP_LIMIT, struct.pack("QQQ", 0, _MAX_REFERENCED, size))


def start_commit(path: Path) -> None:
    _ask(path, _START_SYNC)


def commit(path: Path) -> None:
    programs.run("btrfs", "filesystem", "sync", path, timeout=600)


def usage(path: Path) -> Usage:
    shown = programs.run("btrfs", "qgroup", "show", "--sync", "--raw", "-rf", path, timeout=600)
    _, used, _, most = shown.splitlines()[-1].split()[:4]
    return Usage(int(used), int(most) if most.isdigit() else None)


def quota_directory(path: Path) -> Path:
    """Return where the kernel shows the quota group of the subvolume that a directory is in."""
    (number,) = struct.unpack_from("Q", _ask(path, _SUBVOLUME_INFO))
    return _qgroups(path) / f"0_{number}"


def quota_group(directory: Path) -> QuotaGroup:
    """Read a `quota_directory`, without the commit that `usage` waits for."""
    # A commit moves bytes from the first to the second, so in this order none is missed.
    names = ("rsv_data", "referenced", "max_referenced", "rsv_meta_pertrans")
    reserved, referenced, most, uncommitted = (_number(f"{directory}/{n}") for n in names)
    return QuotaGroup(referenced + reserved, most or None, uncommitted)


def file_bytes(subvolume: Path) -> int:
    """Add up the blocks of a subvolume's files. It takes as long as listing them all."""
    command = ("du", "--summarize", "--one-file-system", "--block-size=1", ".")
    # Its status is 1 if a file was deleted meanwhile.
    printed = programs.run(*command, cwd=subvolume, accept=(0, 1), timeout=_LONG)
    if not (total := printed.partition("\t")[0]).isdigit():
        raise DriverError(f"du could not read {subvolume.name}.")
    return int(total)


def subvolumes(top: Path) -> list[Subvolume]:
    def listed(*flags: str) -> list[tuple[str, str, str, str]]:
        return LISTED.findall(programs.run("btrfs", "subvolume", "list", "-qRu", *flags, top))

    read_only = {own for _, _, own, _ in listed("-r")}
    return [
        Subvolume(path, own, None if parent == "-" else parent, received != "-", own in read_only)
        for parent, received, own, path in listed()
    ]


def nested(subvolume: Path) -> list[str]:
    """Return the subvolumes directly inside one, by their paths from the top."""
    return re.findall(r" path (.*)", programs.run("btrfs", "subvolume", "list", "-o", subvolume))


def receive(stream: Iterable[bytes], copy: Path) -> None:
    """Store what `btrfs send` gave. `copy` must have the name of the snapshot that was sent."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    delete(copy)  # An interrupted transfer leaves a part.
    programs.feed(stream, "btrfs", "receive", "-e", copy.parent, timeout=_LONG)


def _ask(path: Path, request: int, given: bytes = b"") -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return fcntl.ioctl(descriptor, request, given.ljust(1024, b"\0"))
    finally:
        os.close(descriptor)


def _number(file: str) -> int:
    descriptor = os.open(file, os.O_RDONLY)  # Far quicker than pathlib, and these are polled.
    try:
        return int(os.read(descriptor, 32))
    finally:
        os.close(descriptor)


def _qgroups(top: Path) -> Path:
    return Path("/sys/fs/btrfs", fsid(top), "qgroups")
