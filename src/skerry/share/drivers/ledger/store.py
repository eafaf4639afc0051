"""Reading and changing the ledger, under a lock for each server."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path

from msgspec import json

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.json_store import JsonStore
from skerry.host.file_locks import file_lock
from skerry.share.drivers.ledger.file import LedgerFile
from skerry.share.drivers.ledger.records import ServerRecord, key_of
from skerry.share.drivers.protocol import ExportInfo, Granted, Server, Snapshot


class ServerLocks:
    """A lock for each server, which also excludes other processes, such as `skerry check`."""

    def __init__(self, directory: Path, has_record: Callable[[str], bool]) -> None:
        self._directory = directory
        self._has_record = has_record

    def hold(self, identifier: str) -> AbstractContextManager[None]:
        key = key_of(identifier)
        return file_lock(self._directory / key, keep=partial(self._has_record, key))

    def names(self) -> list[str]:
        return [path.name for path in files.children(self._directory)]


class Ledger:
    """The records of one back end. Each has its outline in a file of its own, as a backup."""

    def __init__(self, directory: Path) -> None:
        self._outlines = JsonStore(directory / "outlines", ServerRecord)
        self.file = LedgerFile(directory, ServerRecord, self._outlines.names)
        self.locks = ServerLocks(directory / "locks", self._outlines.has)

    def find(self, identifier: str) -> ServerRecord | None:
        return self.file.get(key_of(identifier))

    def all(self) -> list[ServerRecord]:
        return self.file.all()

    def save(self, record: ServerRecord) -> None:
        # The file comes first, because an outline without it means that it has been lost.
        self.file.create_if_new()
        self.keep_outline(record)
        self.file.put(record.key, record)

    def discard(self, record: ServerRecord) -> None:
        self._outlines.discard(record.key)
        self.file.discard(record.key)

    def outlines(self) -> dict[str, ServerRecord]:
        return dict(self._outlines.items())

    def keep_outline(self, record: ServerRecord) -> None:
        if not self.has_outline(record):
            self._outlines.put(record.key, record.outline)

    def has_outline(self, record: ServerRecord) -> bool:
        return json.encode(self._outlines.get(record.key)) == json.encode(record.outline)

    @contextmanager
    def hold_all(self) -> Iterator[None]:
        """Lock every server and the file itself, in order to replace that."""
        with ExitStack() as stack:
            for key in self.locks.names():
                stack.enter_context(self.locks.hold(key))
            stack.enter_context(self.file.locked())
            yield

    @contextmanager
    def hold_if_present(self, server: Server | None) -> Iterator[ServerRecord | None]:
        """Lock a server and yield its record, or None if it has none.

        The record may be another server's: one whose manage failed has the same identifier.
        """
        assert server, "a local driver is always given a server"
        with self.locks.hold(server.identifier):
            record = self.find(server.identifier)
            yield record if record and record.owner_id == server.id else None

    @contextmanager
    def hold(self, server: Server | None) -> Iterator[ServerRecord]:
        with self.hold_if_present(server) as record:
            if record is None:
                raise DriverError("The back end has no such share server.")
            yield record

    def access(self, owner_id: str, server: Server | None) -> Sequence[Granted] | None:
        with self.hold_if_present(server) as record:
            if record and (entry := record.find(owner_id)) and entry.exported:
                return record.as_export_info(entry).access
        return None

    def demote(self, snapshot: Snapshot, server: Server | None) -> ExportInfo | None:
        """Mark a snapshot's share as a secondary, and return the snapshot if it has been taken."""
        with self.hold(server) as record:
            share = record.get(snapshot.share.id)
            share.read_only, share.exported_checkpoint = True, share.exported_checkpoint or ""
            self.save(record)
            return record.as_export_info(entry) if (entry := record.find(snapshot.id)) else None

    def disown(self, owner_id: str) -> None:
        """Mark whatever has this owner as unmanaged, on any server."""
        for identifier in [each.identifier for each in self.all() if each.owned_by(owner_id)]:
            with self.locks.hold(identifier):
                if record := self.find(identifier):
                    for owned in record.owned_by(owner_id):
                        owned.owner_id = None
                    self.save(record)

    def release(self, owner_id: str, server: Server | None) -> None:
        """Mark a share or a snapshot as unmanaged."""
        with self.hold_if_present(server) as record:
            if record and (entry := record.find(owner_id)):
                entry.owner_id = None
                self.save(record)
