"""Mounts and loop devices."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skerry.host import mount_namespaces, programs


class Mount(NamedTuple):
    point: Path
    root: Path  # The directory of the file system that appears there.
    fstype: str
    device: str
    number: str = ""  # The same for every mount of one file system, such as "0:45".
    options: Sequence[str] = ()  # The file system's own, such as "prjquota".

    def inside(self, path: Path) -> Path:
        """Return where a path below the mount point is, from the top of the file system."""
        return self.root / path.relative_to(self.point)


def table(pid: int | str = "self") -> list[Mount]:
    """Return what a process sees mounted, in the order of mounting."""
    return parse(_lines(pid))


def parse(mountinfo: Sequence[str]) -> list[Mount]:
    found = []
    for line in mountinfo:
        own, _, shared = (list(map(unescape, part.split(" "))) for part in line.partition(" - "))
        fstype, device, options = shared[:3]
        found.append(Mount(Path(own[4]), Path(own[3]), fstype, device, own[2], options.split(",")))
    return found


def holder(mounts: Sequence[Mount], path: Path) -> Mount:
    """Return the mount that a path is on. The path must contain no symbolic links."""
    above = [mount for mount in reversed(mounts) if path.is_relative_to(mount.point)]
    unknown = Mount(Path("/"), Path("/"), "", "")  # A chroot's table may lack its root.
    return max(above, key=lambda mount: len(mount.point.parts), default=unknown)


def below(directory: Path) -> list[Path]:
    """Return the mount points at or below a directory."""
    return [each.point for each in table() if each.point.is_relative_to(directory)]


def mount(source: str | Path, point: Path, *options: str) -> None:
    if not point.is_mount():
        point.mkdir(parents=True, exist_ok=True)
        programs.run("mount", *options, source, point)


def unmount_below(directory: Path) -> None:
    for point in reversed(below(directory)):
        programs.run("umount", "--lazy", point, timeout=600)  # It writes out what is cached.
        # Removing the directory also drops the copies that other mount namespaces hold.
        with suppress(OSError):
            point.rmdir()


def inject(pid: int, source: Path, point: Path) -> None:
    """Make a directory appear in a process's own view of the mounts."""
    if not _times_mounted(pid, point):
        mount_namespaces.add(pid, source, point)


def remove_injected(pid: int, point: Path) -> None:
    if point == Path("/"):  # An export can name it, but the process would lose all of its files.
        return
    for _ in range(_times_mounted(pid, point)):
        mount_namespaces.remove(pid, point)


def backing_file(device: str) -> Path | None:
    """Return the file behind a loop device."""
    with suppress(OSError):
        named = Path("/sys/block", Path(device).name, "loop/backing_file").read_text()
        return Path(named.rstrip("\n").removesuffix(" (deleted)"))
    return None


def looped_files(directory: Path) -> list[Path]:
    """Return the files below a directory that back a loop device."""
    found = (backing_file(device.name) for device in Path("/sys/block").glob("loop*"))
    return [path for path in found if path and path.is_relative_to(directory)]


def _times_mounted(pid: int, point: Path) -> int:
    """Count the mounts at a point. `table` is too slow for a file server with a thousand."""
    return [unescape(line.split(" ", 5)[4]) for line in _lines(pid)].count(str(point))


def _lines(pid: int | str) -> list[str]:
    return Path(f"/proc/{pid}/mountinfo").read_text(errors="surrogateescape").splitlines()


def unescape(field: str) -> str:
    """Read the octal escapes that the kernel and exportfs write in paths."""
    raw = re.sub(rb"\\([0-3][0-7]{2})", lambda x: bytes([int(x[1], 8)]), os.fsencode(field))
    return os.fsdecode(raw)
