"""What a repository does. A call raises `DriverError` or `Unavailable` to fail."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from skerry.host.requirements import Requirement

Form = Literal["file", "directory", "archive"]
# The name of every share's directory in the repository. With one name, a backup reads only the
# files that have changed since the last, and any share can be restored from any backup.
TREE = "data"


class File(NamedTuple):
    """A regular file that no longer changes. Its holes come back as holes."""

    path: Path


class Directory(NamedTuple):
    """A tree that no longer changes, with its owners, ACLs and extended attributes."""

    path: Path


class Archive(NamedTuple):
    """A tree on another machine, as the output of tar."""

    chunks: Iterable[bytes]
    size: int  # An estimate, in bytes.


Content = File | Directory | Archive


class Progress:
    """How far a call has come. The repository sets the figures, and calls `tick` meanwhile."""

    def __init__(self, on_tick: Callable[["Progress"], None] = lambda _: None) -> None:
        self.done = 0
        self.total = 0
        self._on_tick = on_tick
        self._next_tick = time.monotonic() + 1

    @property
    def percent(self) -> int:
        return min(100 * self.done // self.total, 100) if self.total else 0

    def tick(self) -> None:
        """Report the figures, at most once a second. Raise if the work is no longer wanted."""
        if (now := time.monotonic()) >= self._next_tick:
            self._next_tick = now + 1
            self._on_tick(self)


class Stored(NamedTuple):
    """One of restic's snapshots, with what it takes to read it back."""

    snapshot: str
    form: Form
    name: str  # Of the file or directory at its top.
    size: int  # The bytes that it holds.


class Listed(NamedTuple):
    snapshot: str
    time: datetime
    tags: Mapping[str, str]


class Repository(Protocol):
    @property
    def address(self) -> str:
        """Where it is, without any password."""

    @property
    def requirements(self) -> Sequence[Requirement]: ...

    def create(self) -> None:
        """Make it, if it is not there."""

    def derived_key(self, purpose: str) -> bytes:
        """Return 32 bytes that only those who have the repository's password can work out."""

    def store(
        self, content: Content, tags: Mapping[str, str], parent: str | None, progress: Progress
    ) -> tuple[Stored, int]:
        """Return the new snapshot, and the bytes that it has added to the repository.

        `parent` is an earlier snapshot of the same thing. No snapshot depends on another.
        """

    def restore(
        self, stored: Stored, directory: Path, progress: Progress, used_bytes: int = 0
    ) -> None:
        """Make `directory / stored.name`. That may exist already as an empty directory.

        `used_bytes` is how much of a file is not holes, if that is known.
        """

    def read(self, stored: Stored, progress: Progress) -> Iterator[bytes]:
        """Yield the bytes of a file or an archive."""

    def snapshots(self) -> list[Listed]:
        """List the snapshots that Skerry has made, oldest first."""

    def remove(self, snapshots: Collection[str], progress: Progress) -> None:
        """Delete these snapshots, and all data that no other needs."""

    def check(self, progress: Progress) -> None:
        """Read everything back, and raise if any of it is damaged."""

    @property
    def may_have_stale_lock(self) -> bool:
        """Whether a call has been cut short since the last `unlock`."""

    def unlock(self) -> None:
        """Remove the locks of processes that have ended."""


def form_and_name(content: Content) -> tuple[Form, str]:
    if isinstance(content, Archive):
        return "archive", f"{TREE}.tar"
    return "file" if isinstance(content, File) else "directory", content.path.name
