"""The built-in driver's shares and snapshots."""

from collections.abc import Mapping
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.share.drivers import ledger
from skerry.share.drivers.btrfs import nfs_clients, survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.samba import Samba
from skerry.share.drivers.btrfs.servers import BtrfsServers
from skerry.share.drivers.btrfs.site import Site
from skerry.share.drivers.ledger import Entry, Place
from skerry.share.drivers.protocol import (
    Granted,
    Rule,
    Served,
    Server,
    Share,
    Snapshot,
    WouldLoseData,
)

Options = Mapping[str, str]


class BtrfsDriver(BtrfsServers):
    """An entry is in the ledger before its subvolume exists, and until that is gone."""

    def create_share(self, share: Share, source: Path | None, server: Server | None) -> Served:
        with self._site(server) as site:
            site.provide_disk(share.pool)
            entry = site.record.add_share(share)
            entry.exported = entry.exported and site.path(entry.place).exists()
            self._ledger.save(site.record)
            path = site.path(entry.place)
        if source is None:
            btrfs.create(path)
            path.chmod(0o777)
        else:
            _clone(source, path)  # With the server's lock released, as a transfer may take hours.
        btrfs.limit(path, share.size_gib * GIB)
        with self._site(server) as site:
            return self._export(site, site.record.get(share.id))

    def delete_share(self, share: Share, server: Server | None) -> None:
        self._remove(share.id, server)

    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._site(server) as site:
            entry = site.record.get(share.id)
            path, size = site.path(entry.place), share.size_gib * GIB
            # btrfs accepts a limit below what is stored.
            if share.size_gib < entry.size_gib and (used := btrfs.usage(path).used) > size:
                raise WouldLoseData(
                    f"The share holds {used / GIB:.2f} GiB, so it cannot shrink to "
                    f"{share.size_gib} GiB without possible data loss."
                )
            btrfs.limit(path, size)
            entry.size_gib = share.size_gib
            self._ledger.save(site.record)

    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> Served:
        with self._site(server) as site:
            entry = site.record.add_snapshot(snapshot)
            self._ledger.save(site.record)
            share = site.record.get(snapshot.share.id)
            btrfs.snapshot(site.path(share.place), site.path(entry.place), read_only=True)
            return self._export(site, entry) if snapshot.mountable else site.record.served(entry)

    def delete_snapshot(self, snapshot: Snapshot, server: Server | None) -> None:
        self._remove(snapshot.id, server)

    def snapshot_source(self, snapshot: Snapshot, server: Server | None) -> Path:
        with self._site(server) as site:
            return site.path(site.record.get(snapshot.id).place)

    def revert(self, snapshot: Snapshot, server: Server | None) -> None:
        """Swap the subvolume, which is instant and whole. Clients must mount it again."""
        with self._site(server) as site:
            entry, source = site.record.get(snapshot.share.id), site.record.get(snapshot.id)
            path = site.path(entry.place)
            inside = f"{entry.place.path}/"
            for nested in btrfs.subvolumes(site.top(entry.place.disk)):
                if nested.path.startswith(inside):
                    raise DriverError(f"A revert would lose the subvolume {nested.path}.")
            btrfs.delete(spare := _spare(path))
            btrfs.snapshot(site.path(source.place), spare, read_only=False)
            btrfs.limit(spare, snapshot.share.size_gib * GIB)
            with _daemon(site, entry).withdrawn(entry):
                files.exchange(spare, path)
            entry.size_gib = snapshot.share.size_gib
            self._ledger.save(site.record)
            btrfs.delete(spare)

    def allow(self, target_id: str, rule: Rule, server: Server | None) -> Granted:
        with self._site(server) as site:
            entry = site.record.get(target_id)
            site.record.set_rule(entry, rule, allowed=True)
            # A narrower read-only rule takes rights from clients that are connected.
            _daemon(site, entry).export(entry, evict=rule.level == "ro" and len(entry.rules) > 1)
            self._ledger.save(site.record)
            return site.record.granted(rule)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                _daemon(Site(self._grounds, record), entry).export(entry, evict=True)
                self._ledger.save(record)

    def manage_existing(
        self, share: Share, export_path: str, options: Options, server: Server | None = None
    ) -> Served:
        with self._site(server) as site:
            record, ganesha = site.record, Ganesha(site)
            survey.refresh(site)
            if entry := record.share_at(export_path, share.protocol):
                config = ganesha.configuration()
                if entry.served_at and config and (export := config.export(entry.export_id)):
                    nfs_clients.read(config, export, entry)  # Its owner may have changed them.
            elif share.protocol == "NFS":
                record.entries.append(
                    entry := survey.share(site, record.name_in(export_path, "NFS"))
                )
            else:
                raise ledger.no_such("CIFS share", export_path)
            record.take_share(entry, share)
            if not btrfs.is_subvolume(path := site.path(entry.place)):
                raise DriverError(f"The subvolume {entry.place.path} is gone.")
            asked = ledger.size_option(options)
            btrfs.enforce_quota(site.top(entry.place.disk))
            entry.size_gib = survey.size_gib(path, asked)
            btrfs.limit(path, entry.size_gib * GIB)
            ganesha.take_over()
            self._ledger.save(record)
            return record.served(entry)

    def unmanage(self, share: Share, server: Server | None = None) -> None:
        self._ledger.release(share.id, server)

    def manage_existing_snapshot(
        self, snapshot: Snapshot, location: str, options: Options, server: Server | None = None
    ) -> Served:
        with self._site(server) as site:
            entry = _snapshot_at(site, snapshot, location)
            ledger.take(entry, snapshot.id, "snapshot")
            self._ledger.save(site.record)
            if snapshot.mountable and not entry.served_at:
                return self._export(site, entry)
            return site.record.served(entry)

    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None:
        self._ledger.release(snapshot.id, server)

    def _export(self, site: Site, entry: Entry) -> Served:
        entry.exported = True
        if entry.protocol == "NFS":
            Ganesha(site).assign_id(entry)
        self._ledger.save(site.record)
        _daemon(site, entry).export(entry)
        return site.record.served(entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record is None or (entry := record.find(owner_id)) is None:
                return
            site = Site(self._grounds, record)
            record.require_no_snapshots(entry)
            _daemon(site, entry).unexport(entry)
            if entry.place.disk in (*record.foreign_disks, *site.own_disks()):
                path = site.path(entry.place)
                _discard_leftovers(path)
                btrfs.delete(path)
            record.entries.remove(entry)
            record.foreign_exports.pop(entry.served_at or "", None)
            self._ledger.save(record)


def _daemon(site: Site, entry: Entry) -> Ganesha | Samba:
    return Ganesha(site) if entry.protocol == "NFS" else Samba(site)


def _clone(source: Path, path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        if btrfs.fsid(source) != btrfs.fsid(path.parent):
            source = btrfs.transfer(source, _inbox(path))
        btrfs.snapshot(source, path, read_only=False)
    _discard_leftovers(path)


def _inbox(path: Path) -> Path:
    return path.with_name(f"{path.name}.skerry-incoming")


def _spare(path: Path) -> Path:
    return path.with_name(f"{path.name}.skerry-spare")


def _discard_leftovers(path: Path) -> None:
    for leftover in (*files.children(_inbox(path)), _spare(path)):
        btrfs.delete(leftover)
    files.remove_tree(_inbox(path))


def _snapshot_at(site: Site, snapshot: Snapshot, location: str) -> Entry:
    """A location is a path from the top of the file system, or any longer one that ends so."""
    record = site.record
    share = record.get(snapshot.share.id)
    known = {entry.place.path: entry for entry in record.snapshots_of(share)}
    paths = (*known, *survey.snapshots(site, share))
    path = max((p for p in paths if f"/{location}".endswith(f"/{p}")), key=len, default=None)
    if path is None or not btrfs.is_subvolume(site.path(Place(share.place.disk, path))):
        raise ledger.no_such("read-only snapshot of this share at", location)
    if path in known:
        return known[path]
    export = survey.export_of(site, Place(share.place.disk, path))
    entry = record.add_snapshot(snapshot, path)
    if export:
        survey.take_export(site, entry, export)
    return entry
