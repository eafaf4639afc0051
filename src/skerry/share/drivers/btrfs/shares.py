"""The built-in driver's shares and snapshots."""

from collections.abc import Sequence
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import btrfs
from skerry.share.drivers.btrfs import subvolumes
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
            path = site.path(entry.place)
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
            inside = f"{entry.place.path}/"
            for nested in btrfs.subvolumes(site.top(entry.place.disk)):
                if nested.path.startswith(inside):
                    raise DriverError(f"A revert would lose the subvolume {nested.path}.")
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
            daemon_for(site, entry).export(entry, evict=rule.level == "ro" and len(entry.rules) > 1)
            self._ledger.save(site.record)
            return site.record.granted(rule)

    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                daemon_for(Site(self._grounds, record), entry).export(entry, evict=True)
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
            daemon_for(site, entry).unexport(entry)
            if entry.place.disk in (*record.foreign_disks, *site.own_disks()):
                path = site.path(entry.place)
                subvolumes.discard_leftovers(path)
                for link in entry.links:
                    subvolumes.discard_all(site.link(entry, link))
                btrfs.delete(path)
            record.entries.remove(entry)
            record.foreign_exports.pop(entry.served_at or "", None)
            self._ledger.save(record)


def daemon_for(site: Site, entry: Entry) -> Ganesha | Samba:
    return Ganesha(site) if entry.protocol == "NFS" else Samba(site)
