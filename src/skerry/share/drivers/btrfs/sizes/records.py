"""The files in a share server's directory that say what size each subvolume has."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from skerry.core import files
from skerry.host import btrfs
from skerry.host.file_locks import file_lock

SIZES, _OVERHEADS, _LOCKS = "sizes", "overheads", "size-locks"
MAX_OVERHEAD = 2  # As a multiple of the size. A tenant could otherwise fill the pool.


class Sized(NamedTuple):
    """A managed subvolume. Its record has a line for each field, so that a shell can read it."""

    size: int  # In bytes.
    disk: str
    path: Path


class Record:
    """One subvolume's size, and the overhead that its limit allows for."""

    def __init__(self, server: Path, key: str) -> None:
        self.key = key
        self._server = server
        self._file = server / SIZES / key

    @classmethod
    def of(cls, server: Path, subvolume: Path) -> "Record":
        group = btrfs.quota_directory(subvolume)
        return cls(server, f"{group.parents[1].name}-{group.name}")

    def is_of(self, subvolume: Path) -> bool:
        return self.key == self.of(self._server, subvolume).key

    def read(self) -> Sized | None:
        try:
            size, disk, path = self._file.read_text(errors="surrogateescape").split("\n", 2)
        except FileNotFoundError:
            return None
        return Sized(int(size), disk, self._server / path)

    def write(self, sized: Sized) -> None:
        if self.read() != sized:
            text = f"{sized.size}\n{sized.disk}\n{sized.path.relative_to(self._server)}"
            with files.building(self._file) as new:
                new.write_text(text, errors="surrogateescape")
                new.chmod(0o644)  # smbd reads it as the client's user.

    def remove(self) -> None:
        files.remove(self._file)

    def locked(self) -> AbstractContextManager[None]:
        """Exclude the others who set the limit, so that none sets it for an earlier size."""
        return file_lock(self._server / _LOCKS / self.key, keep=lambda: False)

    def overhead(self, disk: str) -> int:
        return _bytes_in(self._server / _OVERHEADS / disk / self.key)

    def set_overhead(self, disk: str, overhead: int) -> None:
        """Charge the pool. A writer may be waiting, so the file is not flushed to the disk."""
        file = self._server / _OVERHEADS / disk / self.key
        if not overhead:
            files.remove(file)
        elif overhead != _bytes_in(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            files.partial_of(file).write_text(str(overhead))
            files.partial_of(file).replace(file)


def all_of(server: Path) -> list[Record]:
    return [Record(server, each.name) for each in files.children(server / SIZES) if not each.suffix]


def rename_disk(server: Path, old: str, new: str) -> None:
    with suppress(FileNotFoundError):
        (server / _OVERHEADS / old).rename(server / _OVERHEADS / new)


def overheads(servers: Path, pool: str) -> Iterator[int]:
    """Yield the bytes that each share in a pool may take beyond its size."""
    for disks in (pool, f"{pool}+*"):
        found = servers.glob(f"*/{_OVERHEADS}/{disks}/*")
        yield from (_bytes_in(each) for each in found if not each.suffix)


def _bytes_in(file: Path) -> int:
    with suppress(FileNotFoundError, ValueError):  # A power cut may have left it empty.
        return int(file.read_bytes())
    return 0
