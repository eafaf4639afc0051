"""The shares of a Samba that an administrator started. Its own files say what it serves."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from msgspec import Struct

from skerry.core.errors import DriverError, Refusal
from skerry.core.json_store import JsonStore
from skerry.share.drivers.btrfs import places
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb import foreign_process, names
from skerry.share.drivers.btrfs.smb.samba import PROGRAM, Samba
from skerry.share.drivers.common import not_found
from skerry.share.drivers.foreign import ForeignExport, Settings, export_drift, follow_change
from skerry.share.drivers.ledger.records import Entry, key_of
from skerry.share.drivers.protocol import Rule
from skerry.share.drivers.samba.daemon import ForeignSamba
from skerry.share.drivers.samba.files import fold


class _Section(Struct):
    """A managed share's section, as Skerry last left it."""

    settings: Settings  # Any others are drift.
    settings_before: Settings | None = None  # Set while a change is being made.
    write_access: Settings | None = None  # Set while it is read-only.


class AdoptedSamba:
    """It has the calls of `Samba`, and edits only the sections of managed shares."""

    def __init__(self, local: LocalServer) -> None:
        self._local = local
        self._sections = JsonStore(local.directory / "samba/sections", _Section)

    @property
    def process(self) -> psutil.Process | None:
        return foreign_process.find(self._local)

    @property
    def is_needed(self) -> bool:
        return self._local.record.foreign_samba is not None

    def exports(self) -> dict[str, ForeignExport]:
        """Return by name what the running smbd serves."""
        process = self.process
        return foreign_process.samba_of(self._local, process).exports() if process else {}

    def find(self, name: str) -> ForeignExport | None:
        process = self.process
        return foreign_process.samba_of(self._local, process).export(name) if process else None

    def has_share(self, name: str) -> bool:
        return self.find(name) is not None

    def start(self) -> None:
        process = foreign_process.start(self._local)
        for disk in self._local.own_disks():
            self._local.top(disk)
        for entry in self.late_directories():
            foreign_process.mount_files(self._local, process, entry)

    def late_directories(self) -> list[Entry]:
        """Return the shares whose files smbd lacks, and is to be given.

        What an administrator has mounted for an smbd of their own is their affair. `skerry check`
        asks this without a lock, so it mounts nothing.
        """
        local = self._local
        if not (self.is_needed and (process := self.process)):
            return []
        return [
            entry
            for entry in local.exports("CIFS")
            if (entry.subvolume.mounted_at or local.mount_point(entry.subvolume.disk).is_mount())
            and not foreign_process.has_files(local, process, entry)
            and local.path(entry.subvolume).is_dir()
            and places.is_mounted(entry.subvolume)
            and (not entry.foreign_directory or (local.runs(PROGRAM) and self.is_unmoved(entry)))
        ]

    def is_unmoved(self, entry: Entry) -> bool:
        """Return whether an administrator's share led to the entry's files when last seen."""
        samba = self._local.record.foreign_samba
        if not samba or samba.directories.get(entry.name) != entry.foreign_directory:
            return False
        return samba.places.get(entry.foreign_directory or "") == entry.subvolume

    def take_over(self, entry: Entry) -> None:
        """Refuse a share that cannot be managed, or else count its drift from now."""
        if self.is_needed:
            samba = foreign_process.samba_of(self._local, foreign_process.start(self._local))
            if (export := samba.export(entry.name)) is None:
                raise not_found("CIFS share", entry.name)
            if export.obstacle:
                raise DriverError(export.obstacle)
            self._sections.put(key_of(entry.name), _Section(export.settings))

    def drift(self) -> Iterator[tuple[Entry, str]]:
        """Yield how managed shares differ from what Skerry left. This needs no lock."""
        managed = [each for each in self._local.exports("CIFS") if each.owner_id]
        earlier = [self._sections.get(key_of(each.name)) for each in managed]
        exports = {fold(name): each for name, each in self.exports().items()} if managed else {}
        for entry, section in zip(managed, earlier, strict=True) if self.process else ():
            is_changing = section != self._sections.get(key_of(entry.name))
            if section and section.settings_before is None and not is_changing:
                found = export_drift(section.settings, exports.get(fold(entry.name)))
                yield from ((entry, difference) for difference in found)

    def export(self, entry: Entry, *, evict: bool = False, changed: Rule | None = None) -> None:
        """Bring into force the rule that `changed`, or else whether the entry is read-only.

        Exactly the clients whose access changes are disconnected, so `evict` has nothing to do.
        """
        local, name = self._local, entry.name
        with self._changing(entry) as (process, samba, section):
            if not (entry.foreign_directory or changed):
                names.require_servable(entry, [])
                foreign_process.mount_files(local, process, entry)
                samba.add(name, str(foreign_process.directory_of(local, entry)))
            if entry.read_only or entry.parent_name:
                if section.write_access is None or not changed:
                    section.write_access = section.write_access or samba.write_access(name)
                    self._sections.put(key_of(name), section)
                    samba.freeze(name)
            elif section.write_access is not None:
                samba.thaw(name, section.write_access)
                section.write_access = None
            if changed and changed in entry.rules:
                self._allow(samba, name, section, changed)
            elif changed:
                self._deny(samba, name, section, changed)
            if export := samba.export(name):
                entry.other_clients = list(export.other_clients)

    def unexport(self, entry: Entry) -> None:
        local, process = self._local, foreign_process.start(self._local)
        samba = foreign_process.samba_of(local, process)
        export = samba.export(entry.name)
        self._sections.discard(key_of(entry.name))
        # Otherwise the name is an administrator's, and the share was never served under it.
        if export is None or Path(export.directory) == foreign_process.directory_of(local, entry):
            samba.remove(entry.name)
        sharing = [each for each in local.record.entries if each.subvolume == entry.subvolume]
        if sharing == [entry] and not entry.is_directory:  # A mount would keep it from going.
            foreign_process.unmount_files(local, process, entry)

    @contextmanager
    def unexported(self, entry: Entry) -> Iterator[None]:
        """Give smbd an entry's new files once the block has swapped them."""
        try:
            yield
        finally:
            process = foreign_process.start(self._local)
            foreign_process.mount_files(self._local, process, entry)
            foreign_process.samba_of(self._local, process).disconnect(entry.name)

    def _allow(self, samba: ForeignSamba, name: str, section: _Section, rule: Rule) -> None:
        if (write_access := section.write_access) is not None:
            section.write_access = samba.write_access_with(name, write_access, rule)
            self._sections.put(key_of(name), section)
        try:
            samba.allow(name, rule if write_access is None else Rule(rule.kind, rule.to, "ro"))
        except DriverError as error:
            section.write_access = write_access
            if not isinstance(error, Refusal):  # The file may have the rule by now.
                with suppress(DriverError):
                    samba.deny(name, rule)
            raise

    def _deny(self, samba: ForeignSamba, name: str, section: _Section, rule: Rule) -> None:
        if section.write_access is not None and rule.kind == "user":
            reader = Rule("user", rule.to, "ro")
            section.write_access = samba.write_access_with(name, section.write_access, reader)
            self._sections.put(key_of(name), section)
        samba.deny(name, rule)

    @contextmanager
    def _changing(self, entry: Entry) -> Iterator[tuple[psutil.Process, ForeignSamba, _Section]]:
        """Record what the block changes, so that an administrator's edits can be told from it."""
        process, key = foreign_process.start(self._local), key_of(entry.name)
        samba = foreign_process.samba_of(self._local, process)

        def settings() -> Settings:
            return export.settings if (export := samba.export(entry.name)) else {}

        section = self._sections.get(key) or _Section(settings())
        if (before := section.settings_before) is None:  # Otherwise a change is being repeated.
            before = section.settings_before = settings()
            self._sections.put(key, section)
        try:
            yield process, samba, section
        finally:
            section.settings = follow_change(section.settings, before, settings())
            section.settings_before = None
            self._sections.put(key, section)


def samba_for(local: LocalServer) -> Samba | AdoptedSamba:
    """Return a server's one Samba: its administrator's, if it has had that."""
    return adopted if (adopted := AdoptedSamba(local)).is_needed else Samba(local)
