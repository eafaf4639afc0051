"""What a share driver may add to `ShareDriver`. Every call is safe to repeat."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from skerry.core.backend import when_gone
from skerry.share.drivers.protocol import (
    FoundShare,
    Granted,
    Hosting,
    Served,
    Server,
    Share,
    Snapshot,
    Source,
)


@runtime_checkable
class Adopting(Protocol):
    """Taking over what exists, and letting go of it. No client may notice."""

    def examine_server(self, identifier: str) -> tuple[Hosting, Sequence[FoundShare]]:
        """Say what is there, and change nothing."""

    def manage_server(
        self, server: Server, identifier: str, options: Mapping[str, str]
    ) -> Hosting: ...

    @when_gone(None)
    def unmanage_server(self, server: Server) -> None:
        """It is no error if the server was never managed, or does not exist."""

    def manage_existing(
        self,
        share: Share,
        export_path: str,
        options: Mapping[str, str],
        server: Server | None = None,
    ) -> Served:
        """Return the share's real size and the access that it already grants."""

    @when_gone(None)
    def unmanage(self, share: Share, server: Server | None = None) -> None: ...

    def manage_existing_snapshot(
        self,
        snapshot: Snapshot,
        location: str,
        options: Mapping[str, str],
        server: Server | None = None,
    ) -> Served: ...

    @when_gone(None)
    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None: ...

    def disown(self, owner_id: str) -> None:
        """Unmanage the server, share or snapshot with this id, of which Skerry has no record."""


@runtime_checkable
class Grouping(Protocol):
    def snapshot_together(self, snapshots: Sequence[Snapshot], server: Server | None) -> None:
        """Take snapshots of several shares of one pool, with no write in between."""


@runtime_checkable
class Copying(Protocol):
    """Host-assisted migration, file by file, between any two drivers."""

    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        """Return what a share or a snapshot grants, or None if it is not exported."""

    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        """Return once every client is refused writes, or has again what its rule says."""

    def directory(self, share: Share, server: Server | None) -> Path:
        """Return where this machine can read a share's files."""

    def fill(self, share: Share, source: Source, server: Server | None) -> None:
        """Make a share's files the same as a directory's."""


@runtime_checkable
class Replicating(Copying, Protocol):
    """Replicas and driver-assisted migration, between back ends that have this driver.

    A `link` names the relation between the active share and one secondary. Both sides keep
    checkpoints under it, so that either can send the other only what has changed.
    """

    def checkpoints(self, share: Share, link: str, server: Server | None) -> Sequence[Path]:
        """Return the whole ones, oldest first. They have the same names on both sides."""

    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        """Record the present state, for a secondary that has the checkpoints `known`."""

    def receive(self, share: Share, link: str, source: Source, server: Server | None) -> None:
        """Store a checkpoint in a secondary, which is made if need be."""

    def receive_snapshot(
        self, snapshot: Snapshot, source: Source, server: Server | None
    ) -> Served: ...

    def show(self, share: Share, link: str, server: Server | None) -> Served:
        """Export the latest checkpoint read-only, and keep clients' mounts good."""

    def promote(self, share: Share, link: str, server: Server | None) -> Served:
        """Export the latest checkpoint for writing."""

    def rescue(
        self, snapshot: Snapshot, link: str, known: Collection[str], server: Server | None
    ) -> Served | None:
        """Demote a share that was active, and take the snapshot if it has unsent writes."""

    @when_gone(None)
    def unlink(self, share: Share, link: str, server: Server | None) -> None:
        """Drop a link's checkpoints."""
