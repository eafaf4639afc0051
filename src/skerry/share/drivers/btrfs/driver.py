"""The built-in driver's replicas and migration, which complete it.

An NFS handle names its subvolume, so exporting each received checkpoint in turn would make every
client mount again at every change. A secondary exports a subvolume of its own instead, which rsync
brings into line with the checkpoint.
"""

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import btrfs, rsync, streams
from skerry.share.drivers.btrfs import subvolumes
from skerry.share.drivers.btrfs.adoption import BtrfsAdoption
from skerry.share.drivers.btrfs.shares import daemon_for, require_no_subvolume_in
from skerry.share.drivers.btrfs.site import Site
from skerry.share.drivers.protocol import Granted, Served, Server, Share, Snapshot, Source


class BtrfsDriver(BtrfsAdoption):
    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        return self._ledger.access(target_id, server)

    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        with self._site(server) as site:
            entry = site.record.get(share.id)
            entry.read_only = read_only
            self._ledger.save(site.record)
            daemon_for(site, entry).export(entry, evict=True)

    def directory(self, share: Share, server: Server | None) -> Path:
        with self._site(server) as site:
            self._require_alone(site, entry := site.record.get(share.id), "moved")
            require_no_subvolume_in(site, entry, "Moving it")
            return site.path(entry.place)

    def fill(self, share: Share, source: Source, server: Server | None) -> None:
        path = self.directory(share, server)
        if source.address:
            files.empty(path)  # An interrupted call leaves a part.
            streams.unpack(self._machine.sender(source.address).archive(source.path, "."), path)
        else:
            rsync.mirror(source.path, path)
        btrfs.commit(path)

    def checkpoints(self, share: Share, link: str, server: Server | None) -> list[Path]:
        with self._site(server) as site:
            entry = site.record.find(share.id)
            return _whole(site.link(entry, link)) if entry else []

    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        with self._site(server) as site:
            entry = site.record.get(share.id)
            if link not in entry.links:  # The copy is made to take the place of these files.
                self._require_alone(site, entry, "copied")
                require_no_subvolume_in(site, entry, "A copy")
            entry.links = sorted({*entry.links, link})
            self._ledger.save(site.record)
            base = _latest(directory := site.link(entry, link), known)
            subvolumes.discard_all(directory, keep=[base])
            btrfs.snapshot(site.path(entry.place), new := directory / _name(base), read_only=True)
            if base and btrfs.last_change(base) == btrfs.last_change(new):
                btrfs.delete(new)
                return Source(base, base)
            return Source(new, base)

    def receive(self, share: Share, link: str, source: Source, server: Server | None) -> None:
        with self._site(server) as site:
            site.provide_disk(share.pool)
            directory = site.link(site.record.add_replica(share, link), link)
            self._ledger.save(site.record)
        if (copy := directory / source.path.name) not in _whole(directory):
            subvolumes.transfer(self._machine, source, directory)
            btrfs.commit(directory)
        subvolumes.discard_all(directory, keep=[copy])

    def receive_snapshot(self, snapshot: Snapshot, source: Source, server: Server | None) -> Served:
        with self._site(server) as site:
            entry = site.record.add_snapshot(snapshot)
            entry.exported = entry.exported and site.path(entry.place).exists()
            self._ledger.save(site.record)
            path = site.path(entry.place)
        subvolumes.clone(self._machine, source, path, read_only=True)
        with self._site(server) as site:
            return self._offer(site, site.record.get(snapshot.id), snapshot)

    def show(self, share: Share, link: str, server: Server | None) -> Served:
        with self._site(server) as site:
            entry = site.record.get(share.id)
            path, latest = site.path(entry.place), _require_latest(site.link(entry, link))
            if entry.shown != latest.name and path.exists():
                self._require_alone(site, entry, "brought up to date")
        if entry.shown is None:
            raise DriverError("The replica may hold writes that have not been sent.")
        if not path.exists():
            btrfs.snapshot(latest, path, read_only=False)
        elif entry.shown != latest.name:
            rsync.mirror(latest, path)
        with self._site(server) as site:
            entry = site.record.get(share.id)
            is_new, entry.shown = not entry.shown, latest.name
            if is_new:
                self._export(site, entry)
            self._ledger.save(site.record)
            return site.record.served(entry)

    def promote(self, share: Share, link: str, server: Server | None) -> Served:
        """Its clients must mount it again."""
        with self._site(server) as site:
            entry = site.record.get(share.id)
            path = site.path(entry.place)
            if entry.shown is not None:
                latest = _require_latest(site.link(entry, link))
                if path.exists():
                    self._require_alone(site, entry, "promoted")
                spare = subvolumes.stage(latest, path, share.size_gib)
                if path.exists():
                    with daemon_for(site, entry).withdrawn(entry):
                        files.exchange(spare, path)
                else:
                    spare.rename(path)
                btrfs.commit(path)
            entry.shown, entry.read_only, entry.size_gib = None, False, share.size_gib
            subvolumes.discard_leftovers(path)
            return self._export(site, entry)

    def rescue(
        self, snapshot: Snapshot, link: str, known: Collection[str], server: Server | None
    ) -> Served | None:
        self.set_read_only(snapshot.share, server, read_only=True)
        with self._site(server) as site:
            record = site.record
            entry = record.get(snapshot.share.id)
            if entry.shown is None:
                path, sent = site.path(entry.place), _latest(site.link(entry, link), known)
                btrfs.commit(path)
                if sent is None or btrfs.last_change(sent) != btrfs.last_change(path):
                    self.create_snapshot(snapshot, server)
                btrfs.limit(path, None)  # rsync may need more room for a moment.
                for other in set(entry.links) - {link}:
                    self.unlink(snapshot.share, other, server)
        return self._ledger.demote(snapshot, server)

    def unlink(self, share: Share, link: str, server: Server | None) -> None:
        with self._ledger.maybe(server) as record:
            if record and (entry := record.find(share.id)) and link in entry.links:
                subvolumes.discard_all(Site(self._grounds, record).link(entry, link))
                entry.links.remove(link)
                self._ledger.save(record)


def _whole(directory: Path) -> list[Path]:
    """`btrfs receive` makes a subvolume read-only as its last act."""
    return [path for path in files.children(directory) if btrfs.is_read_only(path)]


def _latest(directory: Path, known: Collection[str]) -> Path | None:
    return max((path for path in _whole(directory) if path.name in known), default=None)


def _require_latest(directory: Path) -> Path:
    if not (whole := _whole(directory)):
        raise DriverError("The replica has not received the share's data.")
    return whole[-1]


def _name(base: Path | None) -> str:
    """Names are never used twice, and rise even if the clock is set back."""
    return str(max(time.time_ns(), int(base.name) + 1 if base else 0))
