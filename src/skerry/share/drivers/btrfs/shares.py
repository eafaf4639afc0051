"""The built-in driver's shares and snapshots."""

from collections.abc import Sequence
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.share.drivers.btrfs import full_disk, other_users, subvolumes, survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.samba import Samba
from skerry.share.drivers.btrfs.servers import DAEMONS, BtrfsServers
from skerry.share.drivers.btrfs.site import Site
from skerry.share.drivers.ledger import Entry
from skerry.share.drivers.protocol import (
    Granted,
    Rule,
    Served,
    Server,
    Share,
    Snapshot,
    Source,
    WouldLoseData,
)


class BtrfsShares(BtrfsServers):
    """An entry is in the ledger before its subvolume exists, and until that is gone."""

    def create_share(self, share: Share, source: Source | None, server: Server | None) -> Served:
        with self._site(server) as site:
            site.provide_disk(share.pool)
            entry = site.record.add_share(share)
            entry.exported = entry.exported and site.path(entry.place).exists()
            self._ledger.save(site.record)
            top, path = site.top(share.pool), site.path(entry.place)
        btrfs.enforce_quota(top)
        if source is None:
            btrfs.create(path)
            path.chmod(0o777)
        else:
            # The server's lock is released, as a transfer may take hours.
            subvolumes.clone(self._machine, source, path, read_only=False)
        btrfs.limit(path, share.size_gib * GIB)
        with self._site(server) as site:
            return self._export(site, site.record.get(share.id))

    def delete_share(self, share: Share, server: Server | None) -> None:
        self._remove(share.id, server)

    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._site(server) as site:
            top = site.top(site.record.get(share.id).place.disk)
        btrfs.enforce_quota(top)  # During a rescan, a share seems to hold less than it does.
        with self._site(server) as site:
            entry = site.record.get(share.id)
            path, size = site.path(entry.place), share.size_gib * GIB
            if share.size_gib < entry.size_gib:
                self._require_alone(site, entry, "shrunk")
            # btrfs accepts a limit below what is stored.
            if share.size_gib < entry.size_gib and (used := btrfs.usage(path).used) > size:
                raise WouldLoseData(
                    f"The share holds {used / GIB:.2f} GiB, so it cannot shrink to "
                    f"{share.size_gib} GiB without possible data loss."
                )
            entry.size_gib = share.size_gib
            btrfs.limit(path, other_users.limit_of(site, entry))
            self._ledger.save(site.record)

    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> Served:
        with self._site(server) as site:
            entry = site.record.add_snapshot(snapshot)
            self._ledger.save(site.record)
            share = site.record.get(snapshot.share.id)
            btrfs.snapshot(site.path(share.place), site.path(entry.place), read_only=True)
            return self._offer(site, entry, snapshot)

    def snapshot_together(self, snapshots: Sequence[Snapshot], server: Server | None) -> None:
        """btrfs snapshots one subvolume at a time, so the daemons are held still meanwhile."""
        with self._site(server) as site, site.held_still(DAEMONS):
            record = site.record
            copies = [site.path(record.add_snapshot(each).place) for each in snapshots]
            self._ledger.save(record)
            if not all(copy.exists() for copy in copies):
                for snapshot, copy in zip(snapshots, copies, strict=True):
                    btrfs.delete(copy)  # An interrupted attempt's would be of another moment.
                    source = site.path(record.get(snapshot.share.id).place)
                    btrfs.snapshot(source, copy, read_only=True)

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
            self._require_alone(site, entry, "reverted")
            require_no_subvolume_in(site, entry, "A revert")
            spare = subvolumes.stage(site.path(source.place), path, snapshot.share.size_gib)
            with daemon_for(site, entry).withdrawn(entry):
                files.exchange(spare, path)
            entry.size_gib = snapshot.share.size_gib
            self._ledger.save(site.record)
            btrfs.delete(spare)

    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        rule = wanted.rule
        with self._site(server) as site:
            entry = site.record.get(target_id)
            site.record.set_rule(entry, rule, allowed=True, password=wanted.key)
            # A narrower read-only rule takes rights from clients that are connected.
            evict = rule.level == "ro" and len(entry.rules) > 1
            daemon_for(site, entry).export(entry, evict=evict, changed=rule)
            self._ledger.save(site.record)
            return site.record.granted(rule)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                try:
                    daemon = daemon_for(Site(self._grounds, record), entry)
                    daemon.export(entry, evict=True, changed=rule)
                except DriverError as error:
                    raise DriverError(f"Access for {rule.to} is not revoked. {error}") from None
                self._ledger.save(record)

    def _offer(self, site: Site, entry: Entry, snapshot: Snapshot) -> Served:
        return self._export(site, entry) if snapshot.mountable else site.record.served(entry)

    def _export(self, site: Site, entry: Entry) -> Served:
        entry.exported = True
        if entry.protocol == "NFS":
            Ganesha(site).assign_id(entry)
        self._ledger.save(site.record)
        daemon_for(site, entry).export(entry)
        return site.record.served(entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record is None or (entry := record.find(owner_id)) is None:
                return
            site = Site(self._grounds, record)
            record.require_no_snapshots(entry)
            full_disk.remount(site, entry.place.disk)
            has_disk = entry.place.disk in (*record.foreign_disks, *site.own_disks())
            # Of two managed exports of one subvolume, the last to be deleted takes the files.
            is_last = has_disk and not other_users.co_owners(site, entry)
            if is_last and site.path(entry.place).exists():
                self._require_alone(site, entry, "deleted")
                require_no_subvolume_in(site, entry, "Deleting it")
            daemon_for(site, entry).unexport(entry)
            with full_disk.making_room(site, entry.place.disk):
                for link in entry.links if has_disk else ():
                    subvolumes.discard_all(site.link(entry, link))
                if is_last:
                    subvolumes.discard_leftovers(path := site.path(entry.place))
                    btrfs.delete(path)
            record.entries.remove(entry)
            if not any(each.served_at == entry.served_at for each in record.entries):
                record.foreign_exports.pop(entry.served_at or "", None)
            self._ledger.save(record)

    def _require_alone(self, site: Site, entry: Entry, action: str) -> None:
        survey.require_in_place(site, entry)
        other_users.require_none(self._ledger, site, entry, action)


def require_no_subvolume_in(site: Site, entry: Entry, change: str) -> None:
    for nested in btrfs.nested(site.path(entry.place)):
        raise Refusal(f"{change} would lose the subvolume {nested}.")


def daemon_for(site: Site, entry: Entry) -> Ganesha | Samba:
    return Ganesha(site) if entry.protocol == "NFS" else Samba(site)
