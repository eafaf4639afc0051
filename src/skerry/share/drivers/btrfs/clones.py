"""Copying subvolumes, and the temporary ones beside a share that this needs."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from skerry.core import files
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.host.machine import Machine
from skerry.share.drivers.protocol import Source


def clone(machine: Machine, source: Source, path: Path, *, read_only: bool) -> None:
    """Copy a read-only snapshot: at once within a file system, or else by send and receive."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        local = source.path
        if source.address or btrfs.fsid(local) != btrfs.fsid(path.parent):
            local = transfer(machine, source, _incoming(path))
        btrfs.snapshot(local, path, read_only=read_only)
    discard_leftovers(path)


def transfer(machine: Machine, source: Source, directory: Path) -> Path:
    """Copy a read-only snapshot into a directory of another file system, and return the copy."""
    stream = machine.sender(source.address).subvolume(source.path, source.base)
    btrfs.receive(stream, copy := directory / source.path.name)
    return copy


def stage(source: Path, path: Path, size_gib: int) -> Path:
    """Return a writable copy of a snapshot, which is ready to be swapped with `path`."""
    btrfs.delete(staged := _staged(path))
    btrfs.snapshot(source, staged, read_only=False)
    btrfs.limit(staged, size_gib * GIB)
    return staged


def discard_leftovers(path: Path) -> None:
    """Delete the temporary subvolumes that `clone` and `stage` make beside a path."""
    for leftover in (*files.children(_incoming(path)), _staged(path)):
        btrfs.delete(leftover)
    files.remove_tree(_incoming(path))


def discard_all(directory: Path, *, keep: Collection[Path | None] = ()) -> None:
    """Delete a directory's subvolumes, and the directory if it is then empty."""
    for path in files.children(directory):
        if path not in keep:
            btrfs.delete(path)
    with suppress(OSError):
        directory.rmdir()


def _incoming(path: Path) -> Path:
    return path.with_name(f"{path.name}.skerry-incoming")


def _staged(path: Path) -> Path:
    return path.with_name(f"{path.name}.skerry-spare")
