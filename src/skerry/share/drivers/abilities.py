"""What a share driver may add to `ShareDriver`. Every call is safe to repeat."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from skerry.core.backend import when_gone
from skerry.share.drivers.protocol import (
    ExportInfo,
    FoundShare,
    Granted,
    Server,
    ServerInfo,
    Share,
    Snapshot,
    Source,
)


@runtime_checkable
class Adopting(Protocol):
    """Manage and unmanage: taking over what exists, and releasing it. No client may notice."""

    def examine_server(self, identifier: str) -> tuple[ServerInfo, Sequence[FoundShare]]:
        """Describe a server and its shares, and change nothing."""

    def manage_server(
        self, server: Server, identifier: str, options: Mapping[str, str]
    ) -> ServerInfo: ...

    @when_gone(None)
    def unmanage_server(self, server: Server) -> None:
        """Release a server. It is no error if it was never managed, or does not exist."""

    def manage_existing(
        self,
        share: Share,
        export_path: str,
        options: Mapping[str, str],
        server: Server | None = None,
    ) -> ExportInfo:
        """Take over a share, and return its real size and the access that it already grants."""

    @when_gone(None)
    def unmanage(self, share: Share, server: Server | None = None) -> None: ...

    def manage_existing_snapshot(
        self,
        snapshot: Snapshot,
        location: str,
        options: Mapping[str, str],
        server: Server | None = None,
    ) -> ExportInfo: ...

    @when_gone(None)
    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None: ...

    def disown(self, owner_id: str) -> None:
        """Unmanage the server, share or snapshot with this id, of which Skerry has no record."""


@runtime_checkable
class Ensuring(Protocol):
    """Ensuring shares, which an administrator asks for after a back end has been changed."""

    def ensure_export(self, target_id: str, server: Server | None) -> ExportInfo:
        """Export a share or a snapshot again, and describe it. Raise if its data is missing."""


@runtime_checkable
class MeasuringShares(Protocol):
    """Telling how much shares hold, for their use over time."""

    def used_bytes(self, shares: Sequence[Share], server: Server | None) -> Mapping[str, int]:
        """Return it by id. Leave out a share that is gone, or would take long to measure."""


@runtime_checkable
class Grouping(Protocol):
    """Snapshots of a share group that are all of the same moment."""

    def snapshot_together(self, snapshots: Sequence[Snapshot], server: Server | None) -> None:
        """Take snapshots of several shares of one pool, with no write in between."""


@runtime_checkable
class Freezing(Protocol):
    """What every kind of migration needs of both its drivers."""

    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        """Return what a share or a snapshot grants, or None if it is not exported."""

    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        """Return once every client is refused writes, or has its rule's level of access again."""


@runtime_checkable
class Copying(Freezing, Protocol):
    """Host-assisted migration, file by file, between any two drivers."""

    def directory(self, share: Share, server: Server | None) -> Path:
        """Return where this machine can read a share's files."""

    def fill(self, share: Share, source: Source, server: Server | None) -> None:
        """Make a share's files the same as a directory's."""


@runtime_checkable
class CopyingRemotely(Freezing, Protocol):
    """Migration between a share on another machine and a `Copying` driver on the same node.

    There are two passes. Clients write during the first, and the last leaves an exact copy.
    """

    def copy_to(self, share: Share, target: Path, server: Server | None, *, is_last: bool) -> None:
        """Make a directory of this machine the same as a share."""

    def copy_from(
        self, share: Share, source: Path, server: Server | None, *, is_last: bool
    ) -> None:
        """Make a share the same as a directory of this machine."""

    def require_files(self, share: Share, server: Server | None) -> None:
        """Raise unless the machine answers, and still has the share's directory."""


@runtime_checkable
class Replicating(Copying, Protocol):
    """Replicas and driver-assisted migration, between back ends that have this driver.

    A checkpoint is a read-only state of a share. A `link` is the name of one pair of instances, the
    active one and a secondary. Both keep checkpoints under that name, so that either can send the
    other only what has changed.
    """

    def checkpoints(self, share: Share, link: str, server: Server | None) -> Sequence[Path]:
        """Return the complete checkpoints, oldest first. Their names are the same on both sides."""

    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        """Record the present state, for a secondary that has the checkpoints `known`."""

    def receive(self, share: Share, link: str, source: Source, server: Server | None) -> None:
        """Store a checkpoint in a secondary, which is made if need be."""

    def receive_snapshot(
        self, snapshot: Snapshot, source: Source, server: Server | None
    ) -> ExportInfo: ...

    def show(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        """Export the latest checkpoint read-only. Clients that have it mounted need not remount."""

    def promote(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        """Export the latest checkpoint for writing."""

    def rescue(
        self, snapshot: Snapshot, link: str, known: Collection[str], server: Server | None
    ) -> ExportInfo | None:
        """Make a share that was active a secondary. If it has unsent writes, take `snapshot`.

        `known` names the checkpoints that the active instance has. Return the snapshot if it was
        taken.
        """

    @when_gone(None)
    def unlink(self, share: Share, link: str, server: Server | None) -> None:
        """Drop a link's checkpoints."""
