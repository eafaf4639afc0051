"""What the driver remembers of each machine: the export behind each id, as Skerry last left it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.host.file_locks import file_lock
from skerry.share.drivers.foreign import Settings
from skerry.share.drivers.linux.paths import Inode
from skerry.share.drivers.protocol import Rule


class Entry(Struct, kw_only=True, omit_defaults=True):
    """A managed share or snapshot. Default values are not stored, and so must never change."""

    owner_id: str
    protocol: str
    name: str | None  # Of its export. None for a snapshot that has none.
    directory: str  # Without symbolic links.
    inode: Inode | None = None  # Of the directory, once it is complete.
    pool: str
    size_gib: int
    share_id: str | None = None  # For a snapshot.
    is_complete: bool = True  # False while it is being made or deleted.
    rules: list[Rule] = []
    settings: Settings = {}  # Any other settings on the machine are drift.
    settings_before: Settings | None = None  # Set while a change is being made.
    # Rules that may be in force and should not be, because the machine was lost half way.
    to_revoke: list[Rule] = []
    write_access: Settings | None = None  # Set while it is frozen.
    denied_while_frozen: list[Rule] = []
    copy_began: int | None = None  # When a migration first read its source, by that one's clock.
    working_copy: str | None = None  # A directory that a backup or a restore may have made.


class MachineRecord(Struct, kw_only=True):
    host: str
    owner_id: str | None  # None for the one machine of a back end without share servers.
    machine_id: str = ""
    addresses: list[str] = []
    is_stopped: bool = False  # By `skerry down`. The machine serves on, but is not looked after.
    entries: list[Entry] = []

    def find(self, owner_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.owner_id == owner_id), None)

    def get(self, owner_id: str) -> Entry:
        if (entry := self.find(owner_id)) is None:
            raise Refusal(f"The back end has no data for {owner_id}.")
        return entry

    def exporting(self, protocol: str, name: str) -> Entry | None:
        return next((e for e in self.entries if (e.protocol, e.name) == (protocol, name)), None)


class LostRecord(DriverError):
    def __init__(self, file: Path, reason: object) -> None:
        super().__init__(
            f"Skerry's record of the file server, {file}, is lost: {reason}. Unmanage its "
            "snapshots, its shares and itself, and manage them again. No client will notice."
        )


class Records:
    """One file for each machine."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def lock(self, host: str) -> AbstractContextManager[None]:
        """Exclude other threads, and other processes such as `skerry check`."""
        path = self.path(host)
        return file_lock(path.with_suffix(".lock"), keep=path.exists)

    def hosts(self) -> Iterator[str]:
        stored = (path for path in files.children(self._directory) if path.suffix == ".json")
        return (unquote(path.stem) for path in stored)

    def find(self, host: str) -> MachineRecord | None:
        try:
            return msgspec.json.decode(self.path(host).read_bytes(), type=MachineRecord)
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise LostRecord(self.path(host), error) from None

    def save(self, record: MachineRecord) -> None:
        files.write(self.path(record.host), msgspec.json.encode(record))

    def remove_entry(self, record: MachineRecord, owner_id: str) -> None:
        files.remove(self.first_pass(owner_id))
        record.entries = [each for each in record.entries if each.owner_id != owner_id]
        self.save(record)

    def first_pass(self, owner_id: str) -> Path:
        """Return the file that lists a share's directories as its migration first found them."""
        return self._directory / f"{owner_id}.directories"

    def of_machine(self, machine_id: str, addresses: list[str]) -> Iterator[MachineRecord]:
        """Yield a machine's records, under any of its names.

        Copies of one disk image may have the same machine id, so an address must match too.
        """
        for host in self.hosts():
            with suppress(LostRecord):
                record = self.find(host)
                if (
                    record
                    and record.machine_id == machine_id
                    and {*record.addresses} & {*addresses}
                ):
                    yield record

    def discard(self, host: str) -> None:
        files.remove(self.path(host))

    def path(self, host: str) -> Path:
        return self._directory / f"{quote(host, safe='')}.json"
