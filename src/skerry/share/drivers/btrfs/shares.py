"""The btrfs driver's calls that create, delete, extend and shrink shares."""

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.share.drivers.btrfs import (
    clones,
    discovery,
    full_disk,
    other_exports,
    places,
    sizing,
    working_copies,
)
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.servers import BtrfsServers
from skerry.share.drivers.btrfs.sizes import records
from skerry.share.drivers.btrfs.smb import owners, previous_versions
from skerry.share.drivers.btrfs.smb.adopted import AdoptedSamba, samba_for
from skerry.share.drivers.btrfs.smb.samba import Samba
from skerry.share.drivers.common import require_room_to_shrink
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import (
    ExportInfo,
    Server,
    Share,
    Source,
)


class BtrfsShares(BtrfsServers):
    """An entry is saved before its subvolume is created, and removed after that is deleted.

    So an interrupted call leaves no data that the ledger does not know of.
    """

    def create_share(
        self, share: Share, source: Source | None, server: Server | None
    ) -> ExportInfo:
        with self._locked(server) as local:
            discovery.prepare_for_share(local, share)
            local.create_disk(share.pool)
            entry = local.record.add_share(share)
            entry.exported = entry.exported and local.path(entry.subvolume).exists()
            self._ledger.save(local.record)
            top, path = local.top(share.pool), local.path(entry.subvolume)
        btrfs.enforce_quota(top)
        if source is None and entry.exported:  # A migration may have filled it since.
            owners.unmark_if_foreign(local, path)
        elif source is None:
            btrfs.create(path)
            path.chmod(0o777)
            btrfs.overwrite_in_place(path)
        else:
            # The server's lock is released, as a transfer may take hours.
            clones.clone(self._machine, source, path, read_only=False)
        sizing.set_size(local, entry)
        with self._locked(server) as local:
            return self._export(local, local.record.get(share.id))

    def delete_share(self, share: Share, server: Server | None) -> None:
        self._remove(share.id, server)

    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._locked(server) as local:
            entry, size = local.record.get(share.id), share.size_gib * GIB
            top = local.top(entry.subvolume.disk)
        btrfs.enforce_quota(top)  # During a rescan, a share seems to hold less than it does.
        is_shrink = share.size_gib < entry.size_gib
        overhead = sizing.overhead_for_shrink(local, entry, size) if is_shrink else None
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            if is_shrink:
                self._require_not_shared(local, entry, "shrunk")
                # btrfs accepts a limit below what is stored.
                used = btrfs.usage(local.path(entry.subvolume)).used - (overhead or 0)
                require_room_to_shrink(used, share.size_gib)
            entry.size_gib = share.size_gib
            sizing.set_size(local, entry, overhead)
            self._ledger.save(local.record)

    def ensure_export(self, target_id: str, server: Server | None) -> ExportInfo:
        with self._locked(server) as local:
            entry = local.record.get(target_id)
            if not places.require_mounted(local, entry).exists():
                raise DriverError(f"The data of the {entry.label} is missing on the back end.")
            if not (entry.is_directory or entry.parent_name):
                sizing.set_size(local, entry)
            if entry.exported:
                daemon_for(local, entry).export(entry)
            return local.record.as_export_info(entry)

    def overhead(self, pool: str) -> float:
        return round(sum(records.overheads(self._backend.servers, pool)) / GIB, 2)

    def _export(self, local: LocalServer, entry: Entry) -> ExportInfo:
        entry.exported = True
        if entry.protocol == "NFS":
            Ganesha(local).assign_id(entry)
        self._ledger.save(local.record)
        sizing.show_size(local, entry)
        daemon_for(local, entry).export(entry)
        return local.record.as_export_info(entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record is None or (entry := record.find(owner_id)) is None:
                return
            local = LocalServer(self._backend, record)
            record.require_no_snapshots(entry)
            full_disk.remount(local, entry.subvolume.disk)
            sizing.start(local)  # That may have ended it.
            has_disk = entry.subvolume.disk in (*record.foreign_disks, *local.own_disks())
            # Of two managed exports of one subvolume, the last to be deleted takes the files.
            is_last = has_disk and not other_exports.co_owners(local, entry)
            if is_last and local.path(entry.subvolume).exists():
                self._require_not_shared(local, entry, "deleted")
                require_no_subvolume_in(local, entry, "Deleting it")
            daemon_for(local, entry).unexport(entry)
            previous_versions.remove(local, entry)
            with full_disk.reclaiming_space(local, entry.subvolume.disk):
                for link in entry.links if has_disk else ():
                    clones.discard_all(local.link(entry, link))
                if has_disk:
                    working_copies.drop(local, entry)
                if is_last:
                    sizing.forget(local, entry)
                    clones.discard_leftovers(path := local.path(entry.subvolume))
                    btrfs.delete(path)
            record.remove(entry)
            self._ledger.save(record)

    def _require_not_shared(self, local: LocalServer, entry: Entry, action: str) -> None:
        """Refuse if another export serves the same files. `action` is as in "was not deleted"."""
        discovery.require_same_directory(local, entry)
        other_exports.require_none(self._ledger, local, entry, action)


def require_no_subvolume_in(local: LocalServer, entry: Entry, change: str) -> None:
    """Refuse a change that would lose a nested subvolume, which snapshots leave out."""
    for nested in btrfs.nested(local.path(entry.subvolume)):
        raise Refusal(f"{change} would lose the subvolume {nested}.")


def daemon_for(local: LocalServer, entry: Entry) -> Ganesha | Samba | AdoptedSamba:
    return Ganesha(local) if entry.protocol == "NFS" else samba_for(local)
