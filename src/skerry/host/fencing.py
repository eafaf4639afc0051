"""Keeping a node that has lost its lease away from storage that several nodes reach."""

from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError


class Fence:
    """Each holder leaves its number on the storage itself, and only the highest may act.

    A number is an empty file's name, so taking over waits for no lock that a lost node holds.
    """

    def __init__(self, storage: Path | None) -> None:
        """Storage that no other node reaches is None, and has nothing to check."""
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
