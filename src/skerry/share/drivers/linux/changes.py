"""Changing a managed export, so that an administrator's edits can still be told from Skerry's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skerry.core.errors import Refusal
from skerry.share.drivers.foreign import ForeignDaemon, ForeignExport, Settings, follow_change
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.records import Entry, MachineRecord, Records
from skerry.share.drivers.protocol import ExportInfo, Granted


@dataclass(frozen=True)
class ManagedServer:
    """A machine with its record. Whoever has one holds the machine's lock."""

    server: FileServer
    record: MachineRecord
    records: Records

    def save(self) -> None:
        self.records.save(self.record)

    def export_of(self, entry: Entry) -> ForeignExport | None:
        return self.server.daemon(entry.protocol).exports().get(entry.name) if entry.name else None

    def describe(self, entry: Entry) -> ExportInfo:
        export = self.export_of(entry)
        paths = self.server.export_paths(entry.protocol, export.name) if export else []
        access = [Granted(rule, None) for rule in entry.rules]
        others = export.other_clients if export else ()
        return ExportInfo(paths, entry.directory, entry.size_gib, access, others)

    @contextmanager
    def changing(self, entry: Entry) -> Iterator[tuple[ForeignDaemon, str]]:
        """Yield an entry's daemon and its export's name, and record what the block changes."""
        if entry.name is None:
            raise Refusal("The snapshot is not exported.")
        if entry.settings_before is None:  # Otherwise an interrupted change is being repeated.
            entry.settings_before = self._settings(entry)
        self.save()
        try:
            yield self.server.daemon(entry.protocol), entry.name
        except Refusal:
            self._record_change(entry)
            raise
        self._record_change(entry)

    def revoke_pending(self, entry: Entry) -> None:
        """End the rules that may be in force and should not be."""
        with self.changing(entry) as (daemon, name):
            for rule in entry.to_revoke:
                daemon.deny(name, rule)
            entry.rules = [rule for rule in entry.rules if rule not in entry.to_revoke]
            if entry.write_access is not None:
                entry.denied_while_frozen += entry.to_revoke
            entry.to_revoke = []

    def thaw(self, entry: Entry) -> None:
        if entry.write_access is not None:
            with self.changing(entry) as (daemon, name):
                daemon.thaw(name, entry.write_access, entry.denied_while_frozen)
                entry.write_access, entry.denied_while_frozen = None, []

    def _record_change(self, entry: Entry) -> None:
        before, entry.settings_before = entry.settings_before or {}, None
        entry.settings = follow_change(entry.settings, before, self._settings(entry))
        self.save()

    def _settings(self, entry: Entry) -> Settings:
        return export.settings if (export := self.export_of(entry)) else {}
