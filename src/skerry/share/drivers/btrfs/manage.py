"""The btrfs driver's calls that manage and unmanage shares and snapshots."""

from collections.abc import Mapping

from skerry.core.errors import DriverError
from skerry.host import btrfs, directory_trees
from skerry.share.drivers.btrfs import discovery, other_exports, sizing
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.shares import BtrfsShares
from skerry.share.drivers.btrfs.smb.adopted import AdoptedSamba
from skerry.share.drivers.common import not_found, size_option, size_to_manage
from skerry.share.drivers.ledger.records import Entry, SubvolumePath, set_owner
from skerry.share.drivers.protocol import ExportInfo, Server, Share, Snapshot

Options = Mapping[str, str]


class BtrfsManage(BtrfsShares):
    def manage_existing(
        self, share: Share, export_path: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        asked = size_option(options)
        with self._locked(server) as local:
            entry = _share_at(local, share, export_path)
            path = local.path(entry.subvolume)
            if not entry.is_directory and btrfs.start_quota(local.top(entry.subvolume.disk)):
                return self._set_limit_and_save(local, entry, asked)
        # The files must first be counted, which is waited for without the lock.
        if entry.is_directory:
            asked = size_to_manage(directory_trees.usage(path), None, asked)
        else:
            btrfs.enforce_quota(local.mount_point(entry.subvolume.disk))
        with self._locked(server) as local:
            entry = _share_at(local, share, export_path)
            if not entry.is_directory:
                return self._set_limit_and_save(local, entry, asked)
            entry.size_gib = asked or 1
            self._ledger.save(local.record)
            return local.record.as_export_info(entry)

    def unmanage(self, share: Share, server: Server | None = None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(share.id)):
                sizing.release(LocalServer(self._backend, record), entry)
            self._ledger.release(share.id, server)

    def manage_existing_snapshot(
        self, snapshot: Snapshot, location: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        with self._locked(server) as local:
            entry = _snapshot_at(local, snapshot, location)
            set_owner(entry, snapshot.id, "snapshot")
            self._ledger.save(local.record)
            if snapshot.mountable and not entry.foreign_directory:
                return self._export(local, entry)
            return local.record.as_export_info(entry)

    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None:
        self._ledger.release(snapshot.id, server)

    def disown(self, owner_id: str) -> None:
        self._ledger.disown(owner_id)

    def _set_limit_and_save(
        self, local: LocalServer, entry: Entry, asked: int | None
    ) -> ExportInfo:
        usage = sizing.usage(local, entry.subvolume)
        entry.size_gib = size_to_manage(usage.used, usage.limit, asked)
        if other_exports.limit_of(local, entry) < (usage.limit or 0):
            self._require_not_shared(local, entry, "given a smaller size")
        sizing.set_size(local, entry)
        self._ledger.save(local.record)
        sizing.start(local)
        return local.record.as_export_info(entry)


def _share_at(local: LocalServer, share: Share, export_path: str) -> Entry:
    """Return the entry for an export, with the share as its owner. Nothing is saved yet."""
    record, ganesha = local.record, Ganesha(local)
    discovery.refresh_foreign_exports(local)
    entry = record.share_at(export_path, share.protocol)
    if entry and not entry.owner_id and _may_have_moved(local, entry):
        for each in (entry, *record.snapshots_of(entry)):
            record.entries.remove(each)
        entry = None
    if entry:
        discovery.read_clients(local, entry)
    else:
        read = (
            discovery.entry_for_export if share.protocol == "NFS" else discovery.entry_for_section
        )
        record.entries.append(entry := read(local, record.name_in(export_path, share.protocol)))
    record.take_share(entry, share)
    if not (entry.is_directory or btrfs.is_subvolume(local.path(entry.subvolume))):
        raise DriverError(f"The subvolume {entry.subvolume.path} is gone.")
    ganesha.take_over()
    if entry.protocol == "CIFS":
        AdoptedSamba(local).take_over(entry)
    elif entry.foreign_directory:
        ganesha.require_as_configured(entry)
    return entry


def _may_have_moved(local: LocalServer, entry: Entry) -> bool:
    """Return whether a released export may lead to other files by now."""
    if entry.is_directory or not (entry.foreign_directory and local.record.foreign_samba):
        return entry.is_directory
    return entry.protocol == "CIFS" and not AdoptedSamba(local).is_unmoved(entry)


def _snapshot_at(local: LocalServer, snapshot: Snapshot, location: str) -> Entry:
    """Return the entry for a snapshot of a share.

    A location is a path from the top of the file system, or any longer path that ends in that.
    """
    record = local.record
    (share := record.get(snapshot.share.id)).require_subvolume()
    in_ledger = {entry.subvolume.path: entry for entry in record.snapshots_of(share)}
    paths = (*in_ledger, *discovery.unknown_snapshots(local, share))
    path = max((p for p in paths if f"/{location}".endswith(f"/{p}")), key=len, default=None)
    if path is None or not btrfs.is_subvolume(
        local.path(SubvolumePath(share.subvolume.disk, path))
    ):
        raise not_found("read-only snapshot of this share at", location)
    if path in in_ledger:
        return in_ledger[path]
    export = discovery.export_of(local, SubvolumePath(share.subvolume.disk, path))
    entry = record.add_snapshot(snapshot, path)
    if export and entry.protocol == "NFS":
        discovery.copy_export_to_entry(local, entry, export)
    return entry
