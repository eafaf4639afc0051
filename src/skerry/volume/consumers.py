"""What the volume service needs from the guests that use its volumes.

The compute service implements it, so that this lower layer need not import that one.
"""

from contextlib import AbstractContextManager
from typing import Protocol

from skerry.core.database import Transaction


class ConsumerNode(Protocol):
    def __call__(self, tx: Transaction, server_id: str, *, also_stopped: bool) -> str | None:
        """Return the node of a server whose guest has its volumes open."""


class Consumer(Protocol):
    """Calls come from an operation's step, outside any transaction, and may be repeated.

    A call succeeds if the server is gone, or if its guest is not running.
    """

    def pause_writes(self, server_id: str) -> AbstractContextManager[None]:
        """Keep a guest from writing, and flush what it has written to its disks' files.

        Several blocks for one guest may overlap, and it resumes when the last one ends. If Skerry
        is killed inside one, the guest must resume after the next start.
        """

    def volume_extended(self, server_id: str, volume_id: str, size_gib: int) -> None:
        """Tell a guest the new size of a volume, whose file has already been extended."""

    def mirror_volume(self, attachment_id: str, pool: str) -> bool | None:
        """Have a guest copy a volume to its disk in this pool, and return whether it has caught up.

        Return None if the guest is not running. For this and the next two calls, the caller holds
        the server's lock.
        """

    def pivot_volume(self, attachment_id: str) -> bool:
        """Make a guest use that copy, which the volume's row now names. False if it has failed."""

    def cancel_mirror(self, attachment_id: str) -> None: ...
