"""A driver that keeps records and serves no files, for `--simulate` and for tests."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from skerry.backup.repositories.protocol import Archive
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host.interfaces import Interface
from skerry.host.machine import DiskSpace
from skerry.share.drivers import rebuild
from skerry.share.drivers.backing_up import Tree
from skerry.share.drivers.common import (
    CAPABILITIES,
    not_found,
    size_option,
)
from skerry.share.drivers.joining import SecurityService
from skerry.share.drivers.ledger import migration
from skerry.share.drivers.ledger.memberships import export_paths, membership_for
from skerry.share.drivers.ledger.rebuild import rebuild_if_damaged
from skerry.share.drivers.ledger.records import Entry, ServerRecord, key_of, set_owner
from skerry.share.drivers.ledger.rule_limits import require_enforceable
from skerry.share.drivers.ledger.store import Ledger
from skerry.share.drivers.protocol import (
    RUNNING_SERVER,
    SERVER,
    ExportInfo,
    ExportPaths,
    FoundShare,
    Granted,
    Rule,
    Server,
    ServerInfo,
    Share,
    Snapshot,
    Source,
)
from skerry.share.drivers.server_migration import Part, ServerSource
from skerry.storage.driver import SIMULATED_SPACE

Options = Mapping[str, str]


class SimulatedShares(SimulatedDriver):
    """It keeps the same ledger as the btrfs driver, so it accepts and refuses the same calls."""

    capabilities = CAPABILITIES
    local = True

    def __init__(self, directory: Path, backend: str, faults: Faults) -> None:
        super().__init__("share", backend, faults)
        self._ledger = Ledger(directory / "ledger")
        self._stopped = JsonStore(directory / "stopped", bool)

    def space(self, pool: str) -> DiskSpace:
        self._ledger.file.require_readable()
        return SIMULATED_SPACE

    def rebuild(self, read_expected: rebuild.ReadExpected) -> str | None:
        return rebuild_if_damaged(self._ledger, read_expected, lambda *_: None)

    def namespace(self, server: Server) -> str:
        return f"simulated-{key_of(server.identifier)}"

    @faultable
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
        return record.as_server_info(running=True)

    def is_serving(self, server: Server) -> bool:
        return not self._stopped.get(key_of(server.identifier))

    def start_server(self, server: Server) -> None:
        with self._ledger.hold(server) as record:
            record.is_suspended = False
            self._ledger.save(record)
            self._stopped.discard(record.key)

    def stop_server(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                self._stopped.put(record.key, True)

    def require_deletable(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                record.require_empty()

    @faultable
    def delete_server(self, server: Server) -> None:
        self.require_deletable(server)
        with self._ledger.hold_if_present(server) as record:
            if record:
                self._stopped.discard(record.key)
                self._ledger.discard(record)

    @faultable
    def set_further_interfaces(self, server: Server, wanted: Sequence[Interface]) -> ExportPaths:
        with self._ledger.hold(server) as record:
            record.further_interfaces = list(wanted)
            self._ledger.save(record)
            return export_paths(record)

    @faultable
    def require_migratable(self, server: Server) -> None:
        self.server_source(server)

    def server_source(self, server: Server) -> ServerSource:
        with self._ledger.hold(server) as record:
            return ServerSource(migration.encode_record(record), Path("/simulated"), [])

    @faultable
    def prepare_copy(self, copy: Server, source: ServerSource) -> list[Part]:
        """Return a part for each share and snapshot, so that a migration has some progress."""
        with self._ledger.hold_if_present(copy) as existing:
            self._ledger.save(
                record := existing or migration.empty_copy(copy, self.namespace(copy))
            )
            self._stopped.put(record.key, True)
        return [Part(source.directory, e.name, 0) for e in migration.decode_record(source).entries]

    @faultable
    def copy_part(self, copy: Server, part: Part, address: str | None) -> None:
        with self._ledger.hold(copy) as record:
            migration.require_suspended(record)

    @faultable
    def suspend_server(self, server: Server) -> None:
        with self._ledger.hold(server) as record:
            record.is_suspended = True
            self._ledger.save(record)
            self._stopped.put(record.key, True)

    @faultable
    def finish_copy(
        self, copy: Server, source: ServerSource, interfaces: Sequence[Interface]
    ) -> tuple[ServerInfo, ExportPaths]:
        with self._ledger.hold(copy) as empty:
            self._ledger.save(record := migration.filled_copy(empty, source, interfaces))
            return record.as_server_info(running=False), export_paths(record)

    @faultable
    def discard_copy(self, copy: Server) -> None:
        with self._ledger.hold_if_present(copy) as record:
            if record:
                migration.require_suspended(record)
                self._stopped.discard(record.key)
                self._ledger.discard(record)

    @faultable
    def check_security_service(self, server: Server, service: SecurityService) -> None:
        with self._ledger.hold(server) as record:
            membership_for(record, service)

    @faultable
    def join(self, server: Server, service: SecurityService) -> ExportPaths:
        with self._ledger.hold(server) as record:
            record.set_membership(service.type, membership_for(record, service))
            self._ledger.save(record)
            return export_paths(record)

    @faultable
    def leave(self, server: Server, service: SecurityService) -> ExportPaths:
        with self._ledger.hold_if_present(server) as record:
            if record is None:
                return {}
            record.set_membership(service.type, None)
            self._ledger.save(record)
            return export_paths(record)

    @faultable
    def create_share(
        self, share: Share, source: Source | None, server: Server | None
    ) -> ExportInfo:
        with self._ledger.hold(server) as record:
            return self._saved(record, record.add_share(share))

    @faultable
    def delete_share(self, share: Share, server: Server | None) -> None:
        self._remove(share.id, server)

    @faultable
    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._ledger.hold(server) as record:
            record.get(share.id).size_gib = share.size_gib
            self._ledger.save(record)

    @faultable
    def ensure_export(self, target_id: str, server: Server | None) -> ExportInfo:
        with self._ledger.hold(server) as record:
            return record.as_export_info(record.get(target_id))

    @faultable
    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> ExportInfo:
        with self._ledger.hold(server) as record:
            return self._saved(record, record.add_snapshot(snapshot))

    @faultable
    def delete_snapshot(self, snapshot: Snapshot, server: Server | None) -> None:
        self._remove(snapshot.id, server)

    def snapshot_source(self, snapshot: Snapshot, server: Server | None) -> Path:
        with self._ledger.hold(server) as record:
            return Path("/simulated", record.get(snapshot.id).subvolume.path)

    @faultable
    def revert(self, snapshot: Snapshot, server: Server | None) -> None:
        with self._ledger.hold(server) as record:
            record.get(snapshot.id)
            record.get(snapshot.share.id).size_gib = snapshot.share.size_gib
            self._ledger.save(record)

    @faultable
    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        with self._ledger.hold(server) as record:
            entry = record.get(target_id)
            record.set_rule(entry, wanted.rule, allowed=True, password=wanted.key)
            require_enforceable(entry)
            self._ledger.save(record)
            return record.granted(wanted.rule)

    @faultable
    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(target_id)):
                record.set_rule(entry, rule, allowed=False)
                self._ledger.save(record)

    def examine_server(self, identifier: str) -> tuple[ServerInfo, list[FoundShare]]:
        record = self._get_record(identifier)
        shares = [record.as_found_share(entry) for entry in record.entries if not entry.parent_name]
        return record.as_server_info(running=not self._stopped.get(record.key)), shares

    @faultable
    def manage_server(self, server: Server, identifier: str, options: Options) -> ServerInfo:
        with self._ledger.locks.hold(identifier):
            set_owner(record := self._get_record(identifier), server.id, "share server")
            self._ledger.save(record)
        return record.as_server_info(running=self.is_serving(server))

    @faultable
    def unmanage_server(self, server: Server) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record:
                record.owner_id = None
                self._ledger.save(record)

    @faultable
    def manage_existing(
        self, share: Share, export_path: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        with self._ledger.hold(server) as record:
            if (entry := record.share_at(export_path, share.protocol)) is None:
                raise not_found(f"{share.protocol} share", export_path)
            record.take_share(entry, share)
            entry.size_gib = size_option(options) or entry.size_gib
            return self._saved(record, entry)

    @faultable
    def unmanage(self, share: Share, server: Server | None = None) -> None:
        self._ledger.release(share.id, server)

    @faultable
    def manage_existing_snapshot(
        self, snapshot: Snapshot, location: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        with self._ledger.hold(server) as record:
            for entry in record.snapshots_of(record.get(snapshot.share.id)):
                if entry.subvolume.path == location:
                    set_owner(entry, snapshot.id, "snapshot")
                    entry.exported |= snapshot.mountable
                    return self._saved(record, entry)
        raise not_found("snapshot of this share at", location)

    @faultable
    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None:
        self._ledger.release(snapshot.id, server)

    def disown(self, owner_id: str) -> None:
        self._ledger.disown(owner_id)

    @faultable
    def snapshot_together(self, snapshots: Sequence[Snapshot], server: Server | None) -> None:
        for snapshot in snapshots:
            self.create_snapshot(snapshot, server)

    def access(self, target_id: str, server: Server | None) -> Sequence[Granted] | None:
        return self._ledger.access(target_id, server)

    @faultable
    def set_read_only(self, share: Share, server: Server | None, *, read_only: bool) -> None:
        self._change(share, server, read_only=read_only)

    def directory(self, share: Share, server: Server | None) -> Path:
        return Path("/simulated", self._change(share, server).location)

    @faultable
    def fill(self, share: Share, source: Source, server: Server | None) -> None:
        self._change(share, server)

    def checkpoints(self, share: Share, link: str, server: Server | None) -> list[Path]:
        """Return at most one checkpoint. A simulated share has no data, so it has one state."""
        with self._ledger.hold(server) as record:
            entry = record.find(share.id)
            return [Path("/simulated", link)] if entry and link in entry.links else []

    @faultable
    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        with self._ledger.hold(server) as record:
            self._change(share, server, links=sorted({*record.get(share.id).links, link}))
        return Source(Path("/simulated", link), None)

    @faultable
    def receive(self, share: Share, link: str, source: Source, server: Server | None) -> None:
        with self._ledger.hold(server) as record:
            self._saved(record, record.add_replica(share, link))

    @faultable
    def receive_snapshot(
        self, snapshot: Snapshot, source: Source, server: Server | None
    ) -> ExportInfo:
        with self._ledger.hold(server) as record:
            return self._saved(record, record.add_snapshot(snapshot))

    def show(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        return self._change(share, server, exported=True)

    @faultable
    def promote(self, share: Share, link: str, server: Server | None) -> ExportInfo:
        writable = {"read_only": False, "exported_checkpoint": None, "size_gib": share.size_gib}
        return self._change(share, server, exported=True, **writable)

    @faultable
    def rescue(
        self, snapshot: Snapshot, link: str, known: Collection[str], server: Server | None
    ) -> ExportInfo | None:
        self._change(snapshot.share, server, links=[link])
        return self._ledger.demote(snapshot, server)

    def unlink(self, share: Share, link: str, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(share.id)):
                self._change(share, server, links=sorted(set(entry.links) - {link}))

    @faultable
    def open_backup(
        self, share: Share, server: Server | None, *, live: bool
    ) -> AbstractContextManager[Archive]:
        self._change(share, server)
        return nullcontext(Archive([bytes(1024)], 1024))  # An archive of no files.

    @faultable
    def stage_restore(self, share: Share, tree: Tree, server: Server | None) -> None:
        for _ in tree.archive():
            pass

    @faultable
    def finish_restore(self, share: Share, server: Server | None) -> None:
        self._change(share, server)

    def drop_working_copy(self, share: Share, server: Server | None) -> None:
        pass

    def has_data(self, share: Share, server: Server | None) -> bool:
        return False

    def own_records(self) -> Iterator[Path]:
        return iter(())

    def inventory(self) -> Iterator[Item]:
        for record in self._ledger.all():
            yield Item(record.owner_id or record.identifier, SERVER, foreign=not record.owner_id)
            if record.owner_id and not self._stopped.get(record.key):
                yield Item(record.owner_id, RUNNING_SERVER)
            for entry in () if record.is_suspended else record.entries:
                yield from record.items(entry)

    def _get_record(self, identifier: str) -> ServerRecord:
        if (record := self._ledger.find(identifier)) is None:
            raise not_found("share server", identifier)
        return record

    def _saved(self, record: ServerRecord, entry: Entry) -> ExportInfo:
        self._ledger.save(record)
        return record.as_export_info(entry)

    def _change(self, share: Share, server: Server | None, **changes: object) -> ExportInfo:
        """Set fields of a share's entry, and describe the share. Raise if there is no entry."""
        with self._ledger.hold(server) as record:
            entry = record.get(share.id)
            for name, value in changes.items():
                setattr(entry, name, value)
            return self._saved(record, entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(owner_id)):
                record.require_no_snapshots(entry)
                record.entries.remove(entry)
                self._ledger.save(record)
