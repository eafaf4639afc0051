"""Streaming files and btrfs snapshots to another file system or another node."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from skerry.host import programs

_SECONDS = 24 * 3600
_CHUNK_BYTES = 1 << 20
_TAR = ("tar", "--sparse", "--acls", "--xattrs", "--xattrs-include=*", "--numeric-owner")


class Sender:
    def file(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    def archive(self, directory: Path, name: str) -> Iterator[bytes]:
        """Send a file or a tree, without its holes, for `unpack`."""
        command = (*_TAR, "--create", "--format=posix", "--directory", directory, "--", name)
        return programs.output_of(*command, timeout=_SECONDS)

    def subvolume(self, path: Path, base: Path | None) -> Iterator[bytes]:
        """Send a read-only btrfs snapshot, or its difference from another."""
        parent = ("-p", base) if base else ()
        return programs.output_of("btrfs", "--quiet", "send", *parent, path, timeout=_SECONDS)


def unpack(archive: Iterable[bytes], directory: Path) -> None:
    programs.feed(archive, *_TAR, "--extract", "--directory", directory, timeout=_SECONDS)
