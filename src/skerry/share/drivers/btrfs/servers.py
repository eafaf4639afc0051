"""The btrfs driver's calls for share servers, and its inventory."""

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
from skerry.host.shell import printable
from skerry.share.drivers.btrfs import discovery, full_disk, other_exports, sizing
from skerry.share.drivers.btrfs.file_servers import start_file_servers
from skerry.share.drivers.btrfs.full_disk import DAEMONS
from skerry.share.drivers.btrfs.inventory import (
    is_serving,
    leftover_items,
    server_items,
    unknown_subvolumes,
)
from skerry.share.drivers.btrfs.local_server import LocalBackend, LocalServer
from skerry.share.drivers.btrfs.nfs import ganesha
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.rebuild import reconcile
from skerry.share.drivers.btrfs.smb import foreign_process, samba
from skerry.share.drivers.common import CAPABILITIES
from skerry.share.drivers.ledger.memberships import export_paths
from skerry.share.drivers.ledger.rebuild import rebuild_if_damaged
from skerry.share.drivers.ledger.records import ServerRecord, set_owner, unmanaged_data_refusal
from skerry.share.drivers.ledger.store import Ledger
from skerry.share.drivers.protocol import DriverSetup, ExportPaths, FoundShare, Server, ServerInfo
from skerry.share.drivers.rebuild import ReadExpected

log = logging.getLogger(__name__)


class BtrfsServers:
    capabilities = CAPABILITIES
    local = True
    requirements = (
        ROOT,
        IP,
        Program("btrfs", "btrfs-progs"),
        Device("/dev/loop-control", "loop"),
        sandbox.REQUIREMENT,
        rsync.REQUIREMENT,
        *ganesha.REQUIREMENTS,
        *samba.REQUIREMENTS,
    )

    def __init__(self, setup: DriverSetup) -> None:
        self._machine = setup.machine
        self._backend = LocalBackend(setup)
        self._ledger = Ledger(setup.directory / "ledger")

    def space(self, pool: str) -> DiskSpace:
        self._ledger.file.require_readable()
        return self._backend.space(pool)

    def rebuild(self, read_expected: ReadExpected) -> str | None:
        return rebuild_if_damaged(self._ledger, read_expected, partial(reconcile, self._backend))

    def pool_location(self, pool: str) -> Path:
        return self._backend.pools / pool

    def namespace(self, server: Server) -> str:
        record = self._ledger.find(server.identifier)  # It never changes, so this needs no lock.
        is_own = record and record.owner_id == server.id
        return record.namespace if record and is_own else self._backend.namespace_prefix + server.id

    def create_server(
        self, server: Server, interface: Interface, security_services: Sequence[str]
    ) -> ServerInfo:
        with self._ledger.hold_if_present(server) as existing:
            record = existing or ServerRecord(
                identifier=server.identifier,
                owner_id=server.id,
                namespace=self.namespace(server),
                interface=interface,
            )
            self._ledger.save(record)
            interfaces.configure(record.namespace, interface)
        return record.as_server_info(running=True)

    def set_further_interfaces(self, server: Server, wanted: Sequence[Interface]) -> ExportPaths:
        """The daemons listen on every address of their namespace, so they need not be told."""
        with self._ledger.hold(server) as record:
            record.further_interfaces = list(wanted)
            self._ledger.save(record)
            for card, interface in enumerate(wanted, 1):
                interfaces.configure(record.namespace, interface, card)
            return export_paths(record)

    def is_serving(self, server: Server) -> bool:
        with self._ledger.hold_if_present(server) as record:
            return record is not None and is_serving(LocalServer(self._backend, record))

    def start_server(self, server: Server) -> None:
        with self._locked(server) as local:
            (record := local.record).is_suspended = False
            self._ledger.save(record)
            _configure_cards(record)
            for disk in full_disk.recoverable(local):
                full_disk.remount(local, disk)
            for disk in full_disk.needing_quota(local):
                if disk in record.foreign_disks or disk in local.own_disks():
                    btrfs.start_quota(local.top(disk))
            local.resume(DAEMONS)  # Skerry may have been killed while they were paused.
            sizing.start(local)
            start_file_servers(local)
            Ganesha(local).clear_old_copies()

    def stop_server(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                local = LocalServer(self._backend, record)
                try:
                    # The administrator may have changed their own exports.
                    discovery.refresh_foreign_exports(local)
                    Ganesha(local).keep_copy()
                except DriverError as error:
                    log.warning(
                        "Share server %s keeps its last configuration: %s", server.id, error
                    )
                self._ledger.save(record)
                local.stop()
                foreign_process.clear_mounts(local)
        namespaces.delete(self._backend.namespace_prefix + server.id)

    def require_deletable(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                record.require_empty()
                local = LocalServer(self._backend, record)
                for disk in local.own_disks():
                    full_disk.remount(local, disk)
                tops = {disk: local.top(disk) for disk in local.own_disks()}
                subvolumes = [each.path for each in unknown_subvolumes(local, tops)]
                exports = [*discovery.unknown_exports(local), *discovery.unknown_sections(local)]
                if unknown := [*map(printable, exports), *subvolumes]:
                    raise unmanaged_data_refusal(unknown)
                other_exports.require_none_on_own_disks(local)

    def delete_server(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                self.require_deletable(server)
                self._erase(LocalServer(self._backend, record))
        namespaces.delete(self._backend.namespace_prefix + server.id)

    def examine_server(self, identifier: str) -> tuple[ServerInfo, list[FoundShare]]:
        with self._ledger.locks.hold(identifier):
            existing = self._ledger.find(identifier)
            local = discovery.examine_server(self._backend, existing, identifier)
            try:
                with local.mounting_temporarily():
                    return _server_info(local), list(discovery.found_shares(local))
            finally:
                if existing is None and not mounts.below(local.directory):
                    files.remove_tree(local.directory)

    def manage_server(
        self, server: Server, identifier: str, options: Mapping[str, str]
    ) -> ServerInfo:
        with self._ledger.locks.hold(identifier):
            existing = self._ledger.find(identifier)
            local = discovery.examine_server(self._backend, existing, identifier)
            set_owner(local.record, server.id, "share server")
            self._ledger.save(local.record)
            Ganesha(local).take_over()
            return _server_info(local)

    def unmanage_server(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                sizing.stop(local := LocalServer(self._backend, record))
                # The file servers go on serving, since they have mounts of their own.
                local.unmount_foreign_disks()
                record.owner_id = None
                self._ledger.save(record)

    def inventory(self) -> Iterator[Item]:
        records = self._ledger.all()
        for record in records:
            yield from server_items(LocalServer(self._backend, record))
        yield from leftover_items(self._backend, {record.key for record in records})

    def _erase(self, local: LocalServer) -> None:
        local.stop()
        foreign_process.clear_mounts(local)
        for image in self._backend.pools.glob(f"*/{local.record.key}.*"):
            image.unlink()
        files.remove_tree(local.directory)
        self._ledger.discard(local.record)

    @contextmanager
    def _locked(self, server: Server | None) -> Iterator[LocalServer]:
        """Yield a server under its lock, with its record as the ledger has it now."""
        with self._ledger.hold(server) as record:
            yield LocalServer(self._backend, record)


def _configure_cards(record: ServerRecord) -> None:
    present = set(interfaces.read(record.namespace).ips)
    for card, interface in enumerate(record.interfaces):
        if not present.issuperset(interface.ips):
            interfaces.configure(record.namespace, interface, card)
            interfaces.announce(record.namespace, card)


def _server_info(local: LocalServer) -> ServerInfo:
    return local.record.as_server_info(running=namespaces.exists(local.record.namespace))
