"""The btrfs driver's calls that take and delete snapshots, and revert a share to one."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from skerry.core import files
from skerry.host import btrfs
from skerry.share.drivers.btrfs import clones, sizing
from skerry.share.drivers.btrfs.full_disk import DAEMONS
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.shares import BtrfsShares, daemon_for, require_no_subvolume_in
from skerry.share.drivers.btrfs.smb import previous_versions
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import (
    ExportInfo,
    Server,
    Snapshot,
)


class BtrfsSnapshots(BtrfsShares):
    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> ExportInfo:
        with self._locked(server) as local:
            entry = local.record.add_snapshot(snapshot)
            self._ledger.save(local.record)
            share = local.record.get(snapshot.share.id)
            btrfs.snapshot(local.path(share.subvolume), local.path(entry.subvolume), read_only=True)
            return self._serve_snapshot(local, entry, snapshot)

    def snapshot_together(self, snapshots: Sequence[Snapshot], server: Server | None) -> None:
        """Pause the daemons meanwhile, because btrfs snapshots one subvolume at a time."""
        with self._locked(server) as local, local.paused(DAEMONS):
            record = local.record
            copies = [local.path(record.add_snapshot(each).subvolume) for each in snapshots]
            self._ledger.save(record)
            if not all(copy.exists() for copy in copies):
                for snapshot, copy in zip(snapshots, copies, strict=True):
                    # A copy from an interrupted attempt would be of another moment.
                    btrfs.delete(copy)
                    source = local.path(record.get(snapshot.share.id).subvolume)
                    btrfs.snapshot(source, copy, read_only=True)

    def delete_snapshot(self, snapshot: Snapshot, server: Server | None) -> None:
        self._remove(snapshot.id, server)

    def snapshot_source(self, snapshot: Snapshot, server: Server | None) -> Path:
        with self._locked(server) as local:
            return local.path(local.record.get(snapshot.id).subvolume)

    def revert(self, snapshot: Snapshot, server: Server | None) -> None:
        """Swap the subvolume for a copy of the snapshot, in one step. Clients must mount again."""
        with self._locked(server) as local:
            entry, source = local.record.get(snapshot.share.id), local.record.get(snapshot.id)
            path = local.path(entry.subvolume)
            self._require_not_shared(local, entry, "reverted")
            require_no_subvolume_in(local, entry, "A revert")
            staged = clones.stage(local.path(source.subvolume), path, snapshot.share.size_gib)
            entry.size_gib = snapshot.share.size_gib
            self._replace(local, entry, staged)
            self._ledger.save(local.record)
            btrfs.delete(staged)

    def _replace(self, local: LocalServer, entry: Entry, staged: Path) -> None:
        """Swap a share's subvolume with another, which then has the old files."""
        # An interrupted promotion may have left files that were never exported.
        with daemon_for(local, entry).unexported(entry) if entry.exported else nullcontext():
            sizing.forget(local, entry)
            files.exchange(staged, local.path(entry.subvolume))
            sizing.set_size(local, entry)

    def _serve_snapshot(self, local: LocalServer, entry: Entry, snapshot: Snapshot) -> ExportInfo:
        """Show a snapshot as a previous version, and export it if it is mountable."""
        share = local.record.get(snapshot.share.id)
        if previous_versions.apply_to(local, share):
            if share.exported and not previous_versions.is_prepared(local, share):
                daemon_for(local, share).export(share)
            previous_versions.add(local, share, entry, snapshot.taken_at)
        return (
            self._export(local, entry) if snapshot.mountable else local.record.as_export_info(entry)
        )
