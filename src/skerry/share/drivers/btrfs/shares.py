"""The btrfs driver's calls for shares, snapshots and access rules."""

from collections.abc import Sequence
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.share.drivers.btrfs import discovery, full_disk, other_exports, subvolumes
from skerry.share.drivers.btrfs.full_disk import DAEMONS
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.servers import BtrfsServers
from skerry.share.drivers.btrfs.smb.samba import Samba
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import (
    ExportInfo,
    Granted,
    Rule,
    Server,
    Share,
    Snapshot,
    Source,
    WouldLoseData,
)


class BtrfsShares(BtrfsServers):
    """An entry is saved before its subvolume is created, and removed after that is deleted.

    So an interrupted call leaves no data that the ledger does not know of.
    """

    def create_share(
        self, share: Share, source: Source | None, server: Server | None
    ) -> ExportInfo:
        with self._locked(server) as local:
            local.create_disk(share.pool)
            entry = local.record.add_share(share)
            entry.exported = entry.exported and local.path(entry.subvolume).exists()
            self._ledger.save(local.record)
            top, path = local.top(share.pool), local.path(entry.subvolume)
        btrfs.enforce_quota(top)
        if source is None:
            btrfs.create(path)
            path.chmod(0o777)
        else:
            # The server's lock is released, as a transfer may take hours.
            subvolumes.clone(self._machine, source, path, read_only=False)
        btrfs.limit(path, share.size_gib * GIB)
        with self._locked(server) as local:
            return self._export(local, local.record.get(share.id))

    def delete_share(self, share: Share, server: Server | None) -> None:
        self._remove(share.id, server)

    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._locked(server) as local:
            top = local.top(local.record.get(share.id).subvolume.disk)
        btrfs.enforce_quota(top)  # During a rescan, a share seems to hold less than it does.
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            path, size = local.path(entry.subvolume), share.size_gib * GIB
            if share.size_gib < entry.size_gib:
                self._require_not_shared(local, entry, "shrunk")
            # btrfs accepts a limit below what is stored.
            if share.size_gib < entry.size_gib and (used := btrfs.usage(path).used) > size:
                raise WouldLoseData(
                    f"The share holds {used / GIB:.2f} GiB, so it cannot shrink to "
                    f"{share.size_gib} GiB without possible data loss."
                )
            entry.size_gib = share.size_gib
            btrfs.limit(path, other_exports.limit_of(local, entry))
            self._ledger.save(local.record)

    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> ExportInfo:
        with self._locked(server) as local:
            entry = local.record.add_snapshot(snapshot)
            self._ledger.save(local.record)
            share = local.record.get(snapshot.share.id)
            btrfs.snapshot(local.path(share.subvolume), local.path(entry.subvolume), read_only=True)
            return self._export_if_mountable(local, entry, snapshot)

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
            staged = subvolumes.stage(local.path(source.subvolume), path, snapshot.share.size_gib)
            with daemon_for(local, entry).unexported(entry):
                files.exchange(staged, path)
            entry.size_gib = snapshot.share.size_gib
            self._ledger.save(local.record)
            btrfs.delete(staged)

    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        rule = wanted.rule
        with self._locked(server) as local:
            entry = local.record.get(target_id)
            local.record.set_rule(entry, rule, allowed=True, password=wanted.key)
            # A narrower read-only rule takes rights from clients that are connected.
            evict = rule.level == "ro" and len(entry.rules) > 1
            daemon_for(local, entry).export(entry, evict=evict, changed=rule)
            self._ledger.save(local.record)
            return local.record.granted(rule)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                try:
                    daemon = daemon_for(LocalServer(self._backend, record), entry)
                    daemon.export(entry, evict=True, changed=rule)
                except DriverError as error:
                    raise DriverError(f"Access for {rule.to} is not revoked. {error}") from None
                self._ledger.save(record)

    def _export_if_mountable(
        self, local: LocalServer, entry: Entry, snapshot: Snapshot
    ) -> ExportInfo:
        return self._export(local, entry) if snapshot.mountable else local.record.as_served(entry)

    def _export(self, local: LocalServer, entry: Entry) -> ExportInfo:
        entry.exported = True
        if entry.protocol == "NFS":
            Ganesha(local).assign_id(entry)
        self._ledger.save(local.record)
        daemon_for(local, entry).export(entry)
        return local.record.as_served(entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record is None or (entry := record.find(owner_id)) is None:
                return
            local = LocalServer(self._backend, record)
            record.require_no_snapshots(entry)
            full_disk.remount(local, entry.subvolume.disk)
            has_disk = entry.subvolume.disk in (*record.foreign_disks, *local.own_disks())
            # Of two managed exports of one subvolume, the last to be deleted takes the files.
            is_last = has_disk and not other_exports.co_owners(local, entry)
            if is_last and local.path(entry.subvolume).exists():
                self._require_not_shared(local, entry, "deleted")
                require_no_subvolume_in(local, entry, "Deleting it")
            daemon_for(local, entry).unexport(entry)
            with full_disk.reclaiming_space(local, entry.subvolume.disk):
                for link in entry.links if has_disk else ():
                    subvolumes.discard_all(local.link(entry, link))
                if is_last:
                    subvolumes.discard_leftovers(path := local.path(entry.subvolume))
                    btrfs.delete(path)
            record.entries.remove(entry)
            if not any(
                each.foreign_directory == entry.foreign_directory for each in record.entries
            ):
                record.foreign_exports.pop(entry.foreign_directory or "", None)
            self._ledger.save(record)

    def _require_not_shared(self, local: LocalServer, entry: Entry, action: str) -> None:
        """Refuse if another export serves the same files. `action` is as in "was not deleted"."""
        discovery.require_same_directory(local, entry)
        other_exports.require_none(self._ledger, local, entry, action)


def require_no_subvolume_in(local: LocalServer, entry: Entry, change: str) -> None:
    """Refuse a change that would lose a nested subvolume, which snapshots leave out."""
    for nested in btrfs.nested(local.path(entry.subvolume)):
        raise Refusal(f"{change} would lose the subvolume {nested}.")


def daemon_for(local: LocalServer, entry: Entry) -> Ganesha | Samba:
    return Ganesha(local) if entry.protocol == "NFS" else Samba(local)
