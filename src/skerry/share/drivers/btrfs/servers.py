"""The built-in driver's share servers: their life, and taking them over."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.host import btrfs, interfaces, mounts, namespaces, rsync, sandbox
from skerry.host.interfaces import Interface
from skerry.host.machine import DiskSpace
from skerry.host.requirements import IP, ROOT, Device, Program
from skerry.share.drivers import ledger
from skerry.share.drivers.btrfs import full_disk, ganesha, other_users, rebuild, samba, survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.samba import Samba
from skerry.share.drivers.btrfs.site import Grounds, Site
from skerry.share.drivers.ledger import LINKS, SHARES, SNAPSHOTS, Ledger, Place, Record
from skerry.share.drivers.protocol import (
    RUNNING_SERVER,
    SERVER,
    DriverSetup,
    FoundShare,
    Hosting,
    Server,
)
from skerry.share.drivers.rebuild import Known, if_damaged

log = logging.getLogger(__name__)

DAEMONS = full_disk.DAEMONS


class BtrfsServers:
    capabilities = ledger.CAPABILITIES
    local = True
    requirements = (
        *(ROOT, IP, Program("btrfs", "btrfs-progs"), Device("/dev/loop-control", "loop")),
        *(sandbox.REQUIREMENT, rsync.REQUIREMENT, *ganesha.REQUIREMENTS, *samba.REQUIREMENTS),
    )

    def __init__(self, setup: DriverSetup) -> None:
        self._machine = setup.machine
        self._grounds = Grounds(setup)
        self._ledger = Ledger(setup.directory / "ledger")

    def space(self, pool: str) -> DiskSpace:
        self._ledger.file.require_readable()
        return self._grounds.space(pool)

    def rebuild(self, known: Known) -> str | None:
        return if_damaged(self._ledger, known, partial(rebuild.correct, self._grounds))

    def pool_location(self, pool: str) -> Path:
        return self._grounds.pools / pool

    def namespace(self, server: Server) -> str:
        record = self._ledger.find(server.identifier)  # It never changes, so this needs no lock.
        is_own = record and record.owner_id == server.id
        return record.namespace if record and is_own else self._grounds.namespace_prefix + server.id

    def create_server(
        self, server: Server, interface: Interface, security_services: Sequence[str]
    ) -> Hosting:
        ledger.refuse_security_services(security_services)
        with self._ledger.maybe(server) as known:
            record = known or Record(
                identifier=server.identifier,
                owner_id=server.id,
                namespace=self.namespace(server),
                interface=interface,
            )
            self._ledger.save(record)
            interfaces.configure(record.namespace, interface)
        return record.hosting(running=True)

    def is_serving(self, server: Server) -> bool:
        with self._ledger.maybe(server) as record:
            return record is not None and _is_serving(Site(self._grounds, record))

    def start_server(self, server: Server) -> None:
        with self._site(server) as site:
            record = site.record
            if set(record.interface.ips) - set(interfaces.read(record.namespace).ips):
                interfaces.configure(record.namespace, record.interface)
            for disk in full_disk.recoverable(site):
                full_disk.remount(site, disk)
            for disk in site.limited_disks():
                if disk in record.foreign_disks or disk in site.own_disks():
                    btrfs.start_quota(site.top(disk))
            site.resume(DAEMONS)  # Skerry may have been killed while it held them still.
            Ganesha(site).start()
            Samba(site).start()
            Ganesha(site).clear_old_copies()

    def stop_server(self, server: Server) -> None:
        with self._ledger.maybe(server) as record:
            if record:
                site = Site(self._grounds, record)
                try:
                    survey.refresh(site)  # The administrator may have changed their own exports.
                    Ganesha(site).keep_copy()
                except DriverError as error:
                    log.warning(
                        "Share server %s keeps its last configuration: %s", server.id, error
                    )
                self._ledger.save(record)
                site.stop()
        namespaces.delete(self._grounds.namespace_prefix + server.id)

    def require_deletable(self, server: Server) -> None:
        with self._ledger.maybe(server) as record:
            if record:
                record.require_empty()
                site = Site(self._grounds, record)
                for disk in site.own_disks():
                    full_disk.remount(site, disk)
                strays = [
                    place.path
                    for place in _strays(site, {d: site.top(d) for d in site.own_disks()})
                ]
                if unknown := [*survey.unknown_exports(site), *strays]:
                    raise ledger.unknown_data(unknown)
                other_users.require_none_on_own_disks(site)

    def delete_server(self, server: Server) -> None:
        with self._ledger.maybe(server) as record:
            if record:
                self.require_deletable(server)
                (site := Site(self._grounds, record)).stop()
                for pool in files.children(self._grounds.pools):
                    files.remove(site.image(pool.name))
                files.remove_tree(site.home)
                self._ledger.discard(record)
        namespaces.delete(self._grounds.namespace_prefix + server.id)

    def examine_server(self, identifier: str) -> tuple[Hosting, list[FoundShare]]:
        with self._ledger.locks.hold(identifier):
            known = self._ledger.find(identifier)
            site = survey.server(self._grounds, known, identifier)
            mounted = set(mounts.below(site.home))
            try:
                return _hosting(site), list(survey.shares(site))
            finally:
                for point in set(mounts.below(site.home)) - mounted:
                    mounts.unmount_below(point)
                if known is None and not mounts.below(site.home):
                    files.remove_tree(site.home)

    def manage_server(self, server: Server, identifier: str, options: Mapping[str, str]) -> Hosting:
        with self._ledger.locks.hold(identifier):
            site = survey.server(self._grounds, self._ledger.find(identifier), identifier)
            ledger.take(site.record, server.id, "share server")
            self._ledger.save(site.record)
            Ganesha(site).take_over()
            return _hosting(site)

    def unmanage_server(self, server: Server) -> None:
        with self._ledger.maybe(server) as record:
            if record:
                Site(self._grounds, record).unmount_foreign_disks()  # The daemons have their own.
                record.owner_id = None
                self._ledger.save(record)

    def inventory(self) -> Iterator[Item]:
        records = self._ledger.all()
        for record in records:
            yield from _items(Site(self._grounds, record))
        grounds = self._grounds
        traces = {
            "directory": [home.name for home in files.children(grounds.homes)],
            "file system": [files.id_of(image) for image in grounds.pools.glob("*/*.img*")],
            "namespace": [n.rpartition("@")[2] for n in namespaces.names(grounds.namespace_prefix)],
            "daemon": [key.partition("/")[0] for key in grounds.daemons.running()],
        }
        known = {record.key for record in records}
        for kind, keys in traces.items():
            yield from (Item(key, f"share server's {kind}") for key in set(keys) - known)

    @contextmanager
    def _site(self, server: Server | None) -> Iterator[Site]:
        with self._ledger.hold(server) as record:
            yield Site(self._grounds, record)


def _hosting(site: Site) -> Hosting:
    return site.record.hosting(running=namespaces.exists(site.record.namespace))


def _is_serving(site: Site) -> bool:
    tops = map(site.mount_point, site.limited_disks())
    return (
        namespaces.exists(site.record.namespace)
        and all(daemon.process for daemon in (Ganesha(site), Samba(site)) if daemon.is_needed)
        and not full_disk.recoverable(site)
        and all(btrfs.is_rescanning(t) or btrfs.quota_is_sound(t) for t in tops if t.is_mount())
    )


def _items(site: Site) -> Iterator[Item]:
    record, owner_id = site.record, site.record.owner_id
    exists = namespaces.exists(record.namespace)
    if not (owner_id or exists or site.own_disks()):
        return  # It was an administrator's, who has since taken it apart.
    yield Item(owner_id or record.identifier, SERVER, foreign=not owner_id)
    if owner_id and _is_serving(site):
        yield Item(owner_id, RUNNING_SERVER)
    elif owner_id and (exists or mounts.below(site.home)):
        yield Item(owner_id, "partly running share server")
    disks = {*record.foreign_disks, *site.own_disks()}
    # An image that has turned read-only may fail to be read as well.
    readable = {
        disk
        for disk in disks
        if site.mount_point(disk).is_mount() and not full_disk.is_read_only(site, disk)
    }
    for entry in (each for each in record.entries if each.place.disk in disks):
        top = site.mount_point(entry.place.disk)
        if (
            entry.place.disk not in readable
            or (top / entry.place.path).exists()
            or entry.shown == ""
        ):
            yield from record.items(entry)
    try:
        unknown = [f"share {name}" for name in survey.unknown_exports(site)]
    except DriverError as error:
        unknown = [f"exports that cannot be listed ({error})"]
    yield from (Item(record.identifier, each, foreign=True) for each in unknown)
    # This holds no lock, so it must mount nothing: the server may be being deleted.
    tops = {disk: site.mount_point(disk) for disk in site.own_disks() if disk in readable}
    for place in _strays(site, tops):
        is_own = place.path.startswith((f"{SHARES}/share-", f"{SNAPSHOTS}/snapshot-"))
        yield Item(owner_id or record.identifier, f"subvolume {place.path}", foreign=not is_own)


def _strays(site: Site, tops: Mapping[str, Path]) -> list[Place]:
    """Return the subvolumes on Skerry's own file systems that the ledger does not have."""
    known = {entry.place for entry in site.record.entries}
    found = (Place(disk, each.path) for disk in tops for each in btrfs.subvolumes(tops[disk]))
    links = tuple(f"{LINKS}/{link}/" for entry in site.record.entries for link in entry.links)
    return [place for place in found if place not in known and not place.path.startswith(links)]
