"""The btrfs driver's calls for replicas and migration.

A checkpoint is a read-only snapshot, and `btrfs send` carries the difference between two. An NFS
handle names its subvolume, so exporting each received checkpoint in turn would make every client
mount again at every change. A secondary exports a subvolume of its own instead, which rsync updates
from the checkpoint.
"""

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import btrfs, rsync, streams
from skerry.share.drivers.btrfs import clones, sizing
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.shares import daemon_for, require_no_subvolume_in
from skerry.share.drivers.btrfs.snapshots import BtrfsSnapshots
from skerry.share.drivers.protocol import ExportInfo, Granted, Server, Share, Snapshot, Source


class BtrfsReplication(BtrfsSnapshots):
    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        return self._ledger.access(target_id, server)

    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            entry.read_only = read_only
            self._ledger.save(local.record)
            daemon_for(local, entry).export(entry, evict=True)

    def directory(self, share: Share, server: Server | None) -> Path:
        with self._locked(server) as local:
            self._require_not_shared(local, entry := local.record.get(share.id), "moved")
            require_no_subvolume_in(local, entry, "Moving it")
            return local.path(entry.subvolume)

    def fill(self, share: Share, source: Source, server: Server | None) -> None:
        path = self.directory(share, server)
        if source.address:
            files.empty(path)  # An interrupted call may have left some files.
            streams.unpack(self._machine.sender(source.address).archive(source.path, "."), path)
        else:
            rsync.mirror(source.path, path)
        btrfs.commit(path)

    def checkpoints(self, share: Share, link: str, server: Server | None) -> list[Path]:
        with self._locked(server) as local:
            entry = local.record.find(share.id)
            return _complete_checkpoints(local.link(entry, link)) if entry else []

    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            if link not in entry.links:  # The new copy may later replace these files.
                self._require_not_shared(local, entry, "copied")
                require_no_subvolume_in(local, entry, "A copy")
            entry.links = sorted({*entry.links, link})
            self._ledger.save(local.record)
            base = _latest(directory := local.link(entry, link), known)
            clones.discard_all(directory, keep=[base])
            btrfs.snapshot(
                local.path(entry.subvolume),
                new := directory / _next_checkpoint_name(base),
                read_only=True,
            )
            if base and btrfs.last_change(base) == btrfs.last_change(new):
                btrfs.delete(new)
                return Source(base, base)
            return Source(new, base)

    def receive(self, share: Share, link: str, source: Source, server: Server | None) -> None:
        with self._locked(server) as local:
            local.create_disk(share.pool)
            directory = local.link(local.record.add_replica(share, link), link)
            self._ledger.save(local.record)
        if (copy := directory / source.path.name) not in _complete_checkpoints(directory):
            clones.transfer(self._machine, source, directory)
            btrfs.commit(directory)
        clones.discard_all(directory, keep=[copy])

    def receive_snapshot(
        self, snapshot: Snapshot, source: Source, server: Server | None
    ) -> ExportInfo:
        with self._locked(server) as local:
            entry = local.record.add_snapshot(snapshot)
            entry.exported = entry.exported and local.path(entry.subvolume).exists()
            self._ledger.save(local.record)
            path = local.path(entry.subvolume)
        clones.clone(self._machine, source, path, read_only=True)
        with self._locked(server) as local:
            return self._serve_snapshot(local, local.record.get(snapshot.id), snapshot)

    def show(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            path, latest = local.path(entry.subvolume), _require_latest(local.link(entry, link))
            if entry.exported_checkpoint != latest.name and path.exists():
                self._require_not_shared(local, entry, "brought up to date")
        if entry.exported_checkpoint is None:
            raise DriverError("The replica may hold writes that have not been sent.")
        if not path.exists():
            btrfs.snapshot(latest, path, read_only=False)
        elif entry.exported_checkpoint != latest.name:
            rsync.mirror(latest, path)
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            is_new, entry.exported_checkpoint = not entry.exported_checkpoint, latest.name
            entry.size_gib = share.size_gib
            if is_new:
                self._export(local, entry)
            sizing.show_size(local, entry)
            self._ledger.save(local.record)
            return local.record.as_export_info(entry)

    def promote(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        """Swap the subvolume for a copy of the latest checkpoint. Clients must mount again."""
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            path = local.path(entry.subvolume)
            if entry.exported_checkpoint is not None:
                latest = _require_latest(local.link(entry, link))
                if path.exists():
                    self._require_not_shared(local, entry, "promoted")
                staged = clones.stage(latest, path, share.size_gib)
                entry.size_gib = share.size_gib
                if path.exists():
                    self._replace(local, entry, staged)
                else:
                    staged.rename(path)
                    sizing.set_size(local, entry)
                btrfs.commit(path)
            entry.exported_checkpoint, entry.read_only, entry.size_gib = None, False, share.size_gib
            clones.discard_leftovers(path)
            return self._export(local, entry)

    def rescue(
        self, snapshot: Snapshot, link: str, known: Collection[str], server: Server | None
    ) -> ExportInfo | None:
        self.set_read_only(snapshot.share, server, read_only=True)
        with self._locked(server) as local:
            record = local.record
            entry = record.get(snapshot.share.id)
            if entry.exported_checkpoint is None:
                path, sent = local.path(entry.subvolume), _latest(local.link(entry, link), known)
                btrfs.commit(path)
                if sent is None or btrfs.last_change(sent) != btrfs.last_change(path):
                    self.create_snapshot(snapshot, server)
                sizing.lift_limit(local, entry)  # rsync may need more room for a moment.
                for other in set(entry.links) - {link}:
                    self.unlink(snapshot.share, other, server)
        return self._ledger.demote(snapshot, server)

    def unlink(self, share: Share, link: str, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(share.id)) and link in entry.links:
                clones.discard_all(LocalServer(self._backend, record).link(entry, link))
                entry.links.remove(link)
                self._ledger.save(record)


def _complete_checkpoints(directory: Path) -> list[Path]:
    """Return those that are read-only, which is the last thing that `btrfs receive` does."""
    return [path for path in files.children(directory) if btrfs.is_read_only(path)]


def _latest(directory: Path, known: Collection[str]) -> Path | None:
    """Return the latest complete checkpoint that the other side has too."""
    return max(
        (path for path in _complete_checkpoints(directory) if path.name in known), default=None
    )


def _require_latest(directory: Path) -> Path:
    if not (complete := _complete_checkpoints(directory)):
        raise DriverError("The replica has not received the share's data.")
    return complete[-1]


def _next_checkpoint_name(base: Path | None) -> str:
    """Return a name that was never used, and sorts after `base` even if the clock was set back."""
    return str(max(time.time_ns(), int(base.name) + 1 if base else 0))
