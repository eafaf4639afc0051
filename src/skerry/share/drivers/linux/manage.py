"""The `linux` driver's calls that survey a machine, and manage and unmanage what is on it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from skerry.core.errors import Refusal
from skerry.core.fields import whole_gib
from skerry.host.shell import printable
from skerry.share.drivers.common import (
    SNAPSHOT_CAPABILITIES,
    not_found,
    size_option,
    size_to_manage,
)
from skerry.share.drivers.foreign import ForeignExport
from skerry.share.drivers.linux import directories, other_exports, paths, sizes
from skerry.share.drivers.linux.changes import ManagedServer
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.records import Entry, LostRecord, MachineRecord
from skerry.share.drivers.linux.servers import OtherMachine
from skerry.share.drivers.linux.shares import enforce_size
from skerry.share.drivers.linux.snapshots import LinuxSnapshots, snapshot_entry
from skerry.share.drivers.protocol import (
    SIZE_ENFORCED,
    ExportInfo,
    FoundShare,
    Server,
    ServerInfo,
    Share,
    Snapshot,
)

Options = Mapping[str, str]

_EXPORT_PATHS = {
    "NFS": (r"\[?([^/]*?)\]?:(/.*?)/?", "ADDRESS:/DIRECTORY"),
    "CIFS": (r"[\\/]{2}([^\\/]+)[\\/]([^\\/]+)[\\/]?", r"\\ADDRESS\NAME"),
}


class LinuxManage(LinuxSnapshots):
    def examine_server(self, identifier: str) -> tuple[ServerInfo, list[FoundShare]]:
        if self._options.host not in (None, identifier):
            raise Refusal(f"The back end's one machine is {self._options.host}.")
        machine = self._reach(identifier)
        record = self._records.find(identifier) or MachineRecord(host=identifier, owner_id=None)
        return machine.describe(), list(self._found_shares(machine, record))

    def manage_existing(
        self, share: Share, export_path: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        asked = size_option(options)
        with self._managed(server) as managed:
            entry = managed.record.find(share.id) or self._share_at(managed, share, export_path)
        machine = managed.server
        if not entry.size_gib:
            entry.size_gib = _size_to_manage(machine, entry.directory, asked)
            if asked:
                enforce_size(managed, entry, asked)
        with self._managed(server) as managed:
            if not managed.record.find(share.id):
                current = self._share_at(managed, share, export_path)  # Counting may take hours.
                current.size_gib = entry.size_gib
                managed.record.entries.append(current)
                managed.save()
            entry = managed.record.get(share.id)
            found = managed.describe(entry)
            uses = other_exports.all_uses(machine, managed.record)
            others = [*found.other_clients, *_through_others(machine, uses, entry)]
            return found._replace(other_clients=others, lacks=_lacks(machine, entry.directory))

    def unmanage(self, share: Share, server: Server | None = None) -> None:
        self._release(share.id, server)

    def manage_existing_snapshot(
        self, snapshot: Snapshot, location: str, options: Options, server: Server | None = None
    ) -> ExportInfo:
        with self._managed(server) as managed:
            machine, record = managed.server, managed.record
            if not record.find(snapshot.id):
                share = record.get(snapshot.share.id)
                found = directories.snapshots(machine, share.directory)
                if not (named := [each for each in found if each.endswith(f"/{location}")]):
                    named = [each for each in found if each == location]
                if len(named) != 1:
                    raise not_found("one read-only snapshot of this share at", location)
                if any(each.directory == named[0] for each in record.entries):
                    raise Refusal("This snapshot is already managed.")
                entry = snapshot_entry(snapshot, share, named[0])
                for export in machine.daemon(share.protocol).exports().values():
                    if export.directory == entry.directory:
                        if export.obstacle:
                            raise Refusal(export.obstacle)
                        entry.name, entry.settings = export.name, export.settings
                        entry.rules = list(export.rules)
                record.entries.append(entry)
                managed.save()
            return self._export(snapshot.id, server)

    def unmanage_snapshot(self, snapshot: Snapshot, server: Server | None = None) -> None:
        self._release(snapshot.id, server)

    def disown(self, owner_id: str) -> None:
        for host in self._records.hosts():
            with suppress(LostRecord), self._records.lock(host):
                if (record := self._records.find(host)) and record.owner_id == owner_id:
                    self._forget(host)
                elif record and record.find(owner_id):
                    self._records.remove_entry(record, owner_id)

    def _release(self, owner_id: str, server: Server | None) -> None:
        """Forget an entry. The machine is needed only if Skerry has left a change unfinished."""
        with suppress(LostRecord), self._record(server) as record:
            if record and (entry := record.find(owner_id)):
                with suppress(OtherMachine):
                    if entry.to_revoke:
                        self._with_machine(record).revoke_pending(entry)
                    if entry.write_access is not None:
                        self._with_machine(record).thaw(entry)
                self._records.remove_entry(record, owner_id)

    def _share_at(self, managed: ManagedServer, share: Share, export_path: str) -> Entry:
        """Return a new entry for the export at a path. It has no size yet, and is not saved."""
        machine = managed.server
        export = _export_at(machine, share.protocol, export_path)
        if obstacle := self._obstacle(machine, share.protocol, export):
            raise Refusal(obstacle)
        if managed.record.exporting(share.protocol, export.name):
            raise Refusal("This share is already managed.")
        directory = paths.resolve(machine.shell, [export.directory])[export.directory]
        entry = _entry(share.id, share.protocol, export, directory, share.pool)
        entry.inode = paths.inode_of(machine.shell, directory)
        return entry

    def _obstacle(self, machine: FileServer, protocol: str, export: ForeignExport) -> str | None:
        has_fixed_path = export.directory.startswith("/") and "%" not in export.directory
        if has_fixed_path and not directories.exists(machine, export.directory):
            return printable(f"Its directory, {export.directory}, is missing.")
        elsewhere = self._managed_elsewhere(machine, protocol, export.name)
        return machine.outage(protocol) or export.obstacle or elsewhere

    def _found_shares(self, machine: FileServer, record: MachineRecord) -> Iterator[FoundShare]:
        exports, uses = list(machine.exports()), other_exports.all_uses(machine, record)
        pools = self._options.directories
        named = [*pools.values(), *(each.directory for _, each in exports if not each.obstacle)]
        real = paths.resolve(machine.shell, named)
        disks = {machine.mounts.holder(real[path]).number: pool for pool, path in pools.items()}
        snapshots = {
            directory: directories.snapshots(machine, directory)
            for directory in {real[each.directory] for _, each in exports if not each.obstacle}
        }
        # An exported snapshot is managed as a snapshot, and each is listed under one share only.
        all_snapshots = {path for listed in snapshots.values() for path in listed}
        taken = {entry.directory for entry in record.entries}
        for protocol, export in exports:
            entry = record.exporting(protocol, export.name)
            path = printable(machine.export_paths(protocol, export.name)[0])
            others = [*map(printable, export.other_clients)]
            if obstacle := self._obstacle(machine, protocol, export):
                owner_id = entry.owner_id if entry else None
                yield FoundShare(path, protocol, [], None, owner_id, obstacle, (), others)
            elif (directory := real[export.directory]) not in all_snapshots:
                itself = entry or _entry("", protocol, export, directory, "")
                yield FoundShare(
                    path,
                    protocol,
                    [each for each in snapshots.pop(directory, []) if each not in taken],
                    disks.get(machine.mounts.holder(directory).number),
                    entry.owner_id if entry else None,
                    rules=export.rules,
                    other_clients=[*others, *_through_others(machine, uses, itself)],
                    lacks=_lacks(machine, directory),
                )


def _export_at(machine: FileServer, protocol: str, export_path: str) -> ForeignExport:
    pattern, form = _EXPORT_PATHS[protocol]
    hosts = (*machine.addresses, machine.host, machine.shell.host_name)
    if not (parts := re.fullmatch(pattern, export_path)) or parts[1] not in hosts:
        example = form.replace("ADDRESS", machine.addresses[0])
        raise Refusal(f"'{export_path}' is not of the form {example}, for this share server.")
    exports = machine.daemon(protocol).exports()
    if protocol == "NFS":
        by_name = {path: each for each in exports.values() for path in machine.nfs_paths(each.name)}
        export = exports.get(parts[2]) or by_name.get(parts[2])
    else:
        export = {name.lower(): each for name, each in exports.items()}.get(parts[2].lower())
    if export is None:
        raise not_found(f"{protocol} share", parts[2])
    return export


def _entry(owner_id: str, protocol: str, export: ForeignExport, directory: str, pool: str) -> Entry:
    return Entry(
        owner_id=owner_id,
        protocol=protocol,
        name=export.name,
        directory=directory,
        pool=pool,
        size_gib=0,
        rules=list(export.rules),
        settings=export.settings,
    )


def _through_others(
    machine: FileServer, uses: list[other_exports.Use], entry: Entry
) -> Iterator[str]:
    """Name the other exports whose clients reach the same files, whatever this one's rules say."""
    own = other_exports.name_of(entry.protocol, entry.name or "")
    for use in other_exports.reading(machine, uses, entry.directory):
        if use.what != own:
            yield printable(f"the clients of {use.what}")


def _lacks(machine: FileServer, directory: str) -> tuple[str, ...]:
    lacking = () if sizes.is_subvolume(machine, directory) else SNAPSHOT_CAPABILITIES
    return (*lacking, *(() if sizes.limit(machine, directory) else (SIZE_ENFORCED,)))


def _size_to_manage(machine: FileServer, directory: str, asked: int | None) -> int:
    if asked is None and (limit := sizes.limit(machine, directory)):
        return whole_gib(limit)  # Counting its files might take hours.
    return size_to_manage(sizes.used(machine, directory), None, asked)
