"""Streaming files and btrfs snapshots to another file system or another node."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from skerry.host import programs, sparse_copy

_SECONDS = 24 * 3600
_CHUNK_BYTES = 1 << 20
TAR = ("tar", "--sparse", "--acls", "--xattrs", "--xattrs-include=*", "--numeric-owner")
# Its headers leave out what changes by itself, so that the same files give the same bytes. The
# status 1 means that a file has changed while it was read.
_PACK = f"""{shlex.join(TAR)} --create --format=posix --sort=name \\
  --pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime "$@" . || [ $? = 1 ]"""


class Sender:
    def file(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    def archive(self, directory: Path, name: str) -> Iterator[bytes]:
        """Send a file or a tree, without its holes, for `unpack`."""
        command = (*TAR, "--create", "--format=posix", "--directory", directory, "--", name)
        return programs.output_of(*command, timeout=_SECONDS)

    def changed_blocks(self, path: Path, part: int, known: Mapping[int, bytes]) -> Iterator[bytes]:
        """Send what differs in one part of a file, for `sparse_copy.apply`."""
        return sparse_copy.changes(path, part, known)

    def subvolume(self, path: Path, base: Path | None) -> Iterator[bytes]:
        """Send a read-only btrfs snapshot, or its difference from another."""
        parent = ("-p", base) if base else ()
        return programs.output_of("btrfs", "--quiet", "send", *parent, path, timeout=_SECONDS)


def packing(directory: Path | str, *options: str) -> list[str]:
    """Return the command that prints a tree for `unpack`, even while clients write to it."""
    return ["sh", "-c", _PACK, "sh", f"--directory={directory}", *options]


def unpack(archive: Iterable[bytes], directory: Path) -> None:
    programs.feed(archive, *TAR, "--extract", "--directory", directory, timeout=_SECONDS)
