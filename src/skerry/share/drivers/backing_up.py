"""What a share driver adds for backups. These calls are made only on the back end's own node."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, runtime_checkable

from skerry.backup.repositories.protocol import Archive, Directory
from skerry.core.errors import Refusal
from skerry.share.drivers.protocol import Server, Share

WORKING_COPY = "working copy of a backup"  # A kind of item in the inventory.


class Tree(Protocol):
    """The files of a backup."""

    def extract(self, directory: Path) -> None:
        """Fill an empty directory of this machine, whose name is `TREE`."""

    def archive(self) -> Iterator[bytes]:
        """Yield them as the output of tar."""


@runtime_checkable
class BackingUp(Protocol):
    """A share has at most one working copy: a backup's snapshot, or the files of a restore.

    A call that makes one first drops any that an interrupted call has left, and so does
    `delete_share`.
    """

    def open_backup(
        self, share: Share, server: Server | None, *, live: bool
    ) -> AbstractContextManager[Directory | Archive]:
        """Yield a share's files as of one moment, or with `live` as clients go on changing them."""

    def stage_restore(self, share: Share, tree: Tree, server: Server | None) -> None:
        """Make a backup's files the working copy. The share does not change."""

    def finish_restore(self, share: Share, server: Server | None) -> None:
        """Give the share the files of the working copy, and no others."""

    def drop_working_copy(self, share: Share, server: Server | None) -> None: ...

    def has_data(self, share: Share, server: Server | None) -> bool:
        """Say whether a share has outlasted the state directory. If not, forget it."""

    def own_records(self) -> Iterator[Path]:
        """Yield the driver's files without which it cannot find the data that is elsewhere."""


def no_snapshot(reason: str) -> Refusal:
    return Refusal(
        f"The share cannot be backed up from a snapshot, because {reason}. With the backup option "
        "live=true, it is read while its clients write."
    )
