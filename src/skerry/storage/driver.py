"""What volume drivers and share drivers have in common."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from skerry.core.inventory import Item
from skerry.host.machine import DiskSpace
from skerry.host.requirements import Requirement
from skerry.placement.capacity import Measure

SIMULATED_SPACE = DiskSpace(total=10_000, free=10_000)


class StorageDriver(Protocol):
    """What a volume driver and a share driver both say about themselves."""

    @property
    def requirements(self) -> Sequence[Requirement]: ...

    @property
    def capabilities(self) -> Mapping[str, object]:
        """What a type's extra specs are matched against."""

    def space(self, pool: str) -> tuple[Measure, Measure]:
        """Return a pool's total and free GiB. It is asked each second, in the background."""

    def inventory(self) -> Iterable[Item]:
        """Yield all that exists on the back end, by looking there and not in any records."""


@runtime_checkable
class OnLocalDisk(Protocol):
    """A driver whose pools may share a disk of this machine with other pools."""

    def pool_location(self, pool: str) -> Path:
        """Return a path on the disk that holds a pool's data. The path need not exist yet."""


@runtime_checkable
class HasOverhead(Protocol):
    """A driver that lets its volumes or shares take more of a pool than their sizes."""

    def overhead(self, pool: str) -> float:
        """Return how many GiB more. They count as provisioned. It is asked along with `space`."""


@runtime_checkable
class MeasuringPools(Protocol):
    """A driver whose pools differ in their capabilities, or can gain and lose some."""

    def pool_capabilities(self, pool: str) -> Mapping[str, object]:
        """Return what overrides the driver's `capabilities`. It is asked along with `space`."""


@runtime_checkable
class Fenced(Protocol):
    """A driver whose storage several nodes reach, one at a time."""

    def fence(self, number: int) -> None:
        """Act under this lease number. From now on the storage refuses any lower one."""
