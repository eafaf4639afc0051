"""For a driver that keeps records of its own: rebuilding them from what the database says."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from skerry.host.interfaces import Interface
from skerry.share.drivers.protocol import Granted, Server, Share


class ExpectedExport(NamedTuple):
    """How a share or a snapshot is exported, according to the database."""

    path: str | None
    access: Sequence[Granted]


class ExpectedSnapshot(NamedTuple):
    id: str
    location: str | None  # None until it is known to have been taken.
    exported: ExpectedExport


class ExpectedShare(NamedTuple):
    """One instance of a share, according to the database."""

    share: Share
    exported: ExpectedExport
    snapshots: Sequence[ExpectedSnapshot]
    links: Sequence[str]
    read_only: bool
    is_secondary: bool  # It is not active, and holds no writes that were never replicated.


class ExpectedServer(NamedTuple):
    server: Server
    namespace: str
    interface: Interface
    shares: Sequence[ExpectedShare]
    further_interfaces: Sequence[Interface] = ()


# Reads from the database what the back end should hold.
ReadExpected = Callable[[], Sequence[ExpectedServer]]


@runtime_checkable
class Rebuilding(Protocol):
    def rebuild(self, read_expected: ReadExpected) -> str | None:
        """Rebuild the driver's own records if they are damaged, and return what was wrong."""
