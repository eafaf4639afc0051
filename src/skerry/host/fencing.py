"""Keeping a node that has lost its lease away from storage that several nodes reach."""

from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError


class Fence:
    """A mark on shared storage of the latest lease. Only the node with the highest number may act.

    A number is the name of an empty file, so a takeover waits for no lock that a lost node holds.
    """

    def __init__(self, storage: Path | None) -> None:
        """`storage` is None if no other node reaches it, and then nothing is checked."""
        self._directory = storage / ".fence" if storage else None
        self._number: int | None = None

    def raise_to(self, number: int) -> None:
        if self._directory and number != self._number:
            files.write(self._directory / str(number), b"")
            self._number = number
            for lower in [each for each in _numbers(self._directory) if each < number]:
                files.remove(self._directory / str(lower))

    def check(self) -> None:
        if self._directory and self._number != max(_numbers(self._directory), default=0):
            raise DriverError("This node does not hold the back end's lease, so it may not act.")


def _numbers(directory: Path) -> list[int]:
    return [int(path.name) for path in files.children(directory) if path.name.isdigit()]
