"""Writing files atomically, so that each is whole or absent even after a power cut."""

import ctypes
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_ZEROS = bytes(1 << 16)


def partial_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.partial")


def publish(partial: Path, path: Path) -> None:
    """Flush a finished file to the disk, and rename it to its final name."""
    sync(partial)
    partial.replace(path)
    sync(path.parent)


@contextmanager
def building(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield an empty private file that becomes `path` if the block succeeds.

    A file need not be `durable` if nothing that was in it is read after a reboot.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_of(path)
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    try:
        yield partial
        publish(partial, path) if durable else partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: bytes, *, durable: bool = True) -> None:
    with building(path, durable=durable) as partial:
        partial.write_bytes(content)


def write_sparse(chunks: Iterable[bytes], path: Path) -> None:
    """Write a file with holes for its runs of zeros."""
    with path.open("wb") as file:
        for chunk in chunks:
            for start in range(0, len(chunk), len(_ZEROS)):
                block = chunk[start : start + len(_ZEROS)]
                if _ZEROS.startswith(block):
                    file.seek(len(block), os.SEEK_CUR)
                else:
                    file.write(block)
        file.truncate()


def exchange(first: Path, second: Path) -> None:
    """Swap two names in one atomic step."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(second))


def remove(path: Path) -> None:
    """Remove a file, and what an interrupted `building` or restore left of it."""
    path.unlink(missing_ok=True)
    if (partial := partial_of(path)).is_dir():
        remove_tree(partial)
    partial.unlink(missing_ok=True)


def remove_tree(directory: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(directory)


def empty(directory: Path) -> None:
    for path in children(directory):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def tail(path: Path, size: int) -> bytes:
    """Read the end of a file that need not exist."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    except FileNotFoundError:
        return b""


def children(directory: Path) -> list[Path]:
    """List a directory that need not exist."""
    try:
        return sorted(directory.iterdir())
    except FileNotFoundError:
        return []


def id_of(path: Path) -> str:
    """Return "ID" for "ID.raw.partial"."""
    return path.name.partition(".")[0]


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_tree(directory: Path) -> None:
    """Flush a directory with all the files and directories in it."""
    for path in (*directory.rglob("*"), directory):
        if not path.is_symlink() and (path.is_file() or path.is_dir()):
            sync(path)
