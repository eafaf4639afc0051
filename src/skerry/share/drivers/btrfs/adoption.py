"""Taking over shares and snapshots that exist, and letting go of them."""

from collections.abc import Mapping

from skerry.core.errors import DriverError
from skerry.host import btrfs
from skerry.share.drivers import ledger
from skerry.share.drivers.btrfs import nfs_clients, other_users, survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.shares import BtrfsShares
from skerry.share.drivers.btrfs.site import Site
from skerry.share.drivers.ledger import Entry, Place
from skerry.share.drivers.protocol import Served, Server, Share, Snapshot

Options = Mapping[str, str]


class BtrfsAdoption(BtrfsShares):
    def manage_existing(
        self, share: Share, export_path: str, options: Options, server: Server | None = None
    ) -> Served:
        asked = ledger.size_option(options)
        with self._site(server) as site:
            entry = _share_at(site, share, export_path)
            if btrfs.start_quota(top := site.top(entry.place.disk)):
                return self._limit_and_keep(site, entry, asked)
        btrfs.enforce_quota(top)
        with self._site(server) as site:
            return self._limit_and_keep(site, _share_at(site, share, export_path), asked)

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

    def disown(self, owner_id: str) -> None:
        self._ledger.disown(owner_id)

    def _limit_and_keep(self, site: Site, entry: Entry, asked: int | None) -> Served:
        entry.size_gib = survey.size_gib(path := site.path(entry.place), asked)
        if (size := other_users.limit_of(site, entry)) < (btrfs.usage(path).limit or 0):
            self._require_alone(site, entry, "given a smaller size")
        btrfs.limit(path, size)
        self._ledger.save(site.record)
        return site.record.served(entry)


def _share_at(site: Site, share: Share, export_path: str) -> Entry:
    """Give the share the entry of an export that can be managed. Nothing is saved yet."""
    record, ganesha = site.record, Ganesha(site)
    survey.refresh(site)
    if entry := record.share_at(export_path, share.protocol):
        config = ganesha.configuration()
        if entry.served_at and config and (export := config.export(entry.export_id)):
            nfs_clients.read(config, export, entry)  # Its owner may have changed them.
    elif share.protocol == "NFS":
        record.entries.append(entry := survey.share(site, record.name_in(export_path, "NFS")))
    else:
        raise ledger.no_such("CIFS share", export_path)
    record.take_share(entry, share)
    if not btrfs.is_subvolume(site.path(entry.place)):
        raise DriverError(f"The subvolume {entry.place.path} is gone.")
    ganesha.take_over()
    if entry.served_at:
        ganesha.require_as_configured(entry)
    return entry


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
