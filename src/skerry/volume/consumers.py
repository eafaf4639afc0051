"""What volumes ask of the guests that use them. The compute service answers."""

from contextlib import AbstractContextManager
from typing import Protocol


class Consumer(Protocol):
    """Calls come from an operation's step, outside any transaction, and may be repeated.

    A server that is gone, or whose guest is not running, is no failure.
    """

    def holding_still(self, server_id: str) -> AbstractContextManager[None]:
        """Keep a guest from writing, with all that it has written in its disks' files.

        Blocks for one guest may overlap, and it runs again when the last one ends. If Skerry is
        killed within one, the guest must run again after the next start.
        """

    def notice_growth(self, server_id: str, volume_id: str, size_gib: int) -> None:
        """Show a guest the new size of a volume, whose file has already grown."""
