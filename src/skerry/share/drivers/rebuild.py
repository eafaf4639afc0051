"""Making a damaged ledger anew, from what the database says and what the back end holds."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from msgspec import structs

from skerry.core.errors import DriverError
from skerry.host.interfaces import Interface
from skerry.share.drivers.ledger import Entry, Ledger, Place, Record, key_of
from skerry.share.drivers.ledger_file import DamagedLedger
from skerry.share.drivers.protocol import Granted, Server, Share, Snapshot


class Exported(NamedTuple):
    """How the database has a share or a snapshot served."""

    path: str | None
    access: Sequence[Granted]


class KnownSnapshot(NamedTuple):
    id: str
    location: str | None  # None until it is known to have been taken.
    exported: Exported


class KnownShare(NamedTuple):
    share: Share
    exported: Exported
    snapshots: Sequence[KnownSnapshot]
    links: Sequence[str]
    read_only: bool
    is_secondary: bool  # And holds no write that has not been sent.


class KnownServer(NamedTuple):
    server: Server
    namespace: str
    interface: Interface
    shares: Sequence[KnownShare]


Known = Callable[[], Sequence[KnownServer]]
Correct = Callable[[dict[str, Record], Container[str]], None]
"""Brings records into line with the back end, apart from those with the keys that it is given."""


@runtime_checkable
class Rebuilding(Protocol):
    def rebuild(self, known: Known) -> str | None:
        """Make the driver's own records anew if they are damaged, and say what was wrong."""


def if_damaged(ledger: Ledger, known: Known, correct: Correct) -> str | None:
    finding = None
    if _damage(ledger, known):
        with ledger.held_whole():
            if finding := _damage(ledger, known):  # Or another process was first.
                _rebuild(ledger, known, correct, finding)
    for seen in ledger.all():
        if not ledger.has_outline(seen):  # Format 1 had none.
            with ledger.locks.hold(seen.identifier):
                if record := ledger.find(seen.identifier):
                    ledger.keep_outline(record)
    return finding and f"{finding} It has been rebuilt."


def _rebuild(ledger: Ledger, known: Known, correct: Correct, finding: str) -> None:
    records, whole = ledger.outlines(), ledger.file.salvage()
    try:
        for each in known():
            records[key_of(each.server.identifier)] = _record_of(each, records)
        correct(records, whole)
    except (DriverError, OSError) as error:
        raise DriverError(f"{finding} It cannot be rebuilt: {error}") from None
    ledger.file.replace(records | whole)


def _damage(ledger: Ledger, known: Known) -> str | None:
    try:
        ledger.file.verify()
    except DamagedLedger as error:
        return error.finding
    # The database is read first, as it learns of a server after the ledger does.
    is_lost = not ledger.file.exists and known() and not ledger.file.exists
    return f"The ledger {ledger.file.path} is missing." if is_lost else None


def _record_of(known: KnownServer, outlines: Mapping[str, Record]) -> Record:
    server = known.server
    record = outlines.get(key_of(server.identifier)) or Record(
        identifier=server.identifier,
        owner_id=server.id,
        namespace=known.namespace,
        interface=known.interface,
    )
    record = structs.replace(record, owner_id=server.id, entries=[])
    for each in known.shares:
        _add_share(record, each)
    return record


def _add_share(record: Record, known: KnownShare) -> None:
    share = record.add_share(known.share)
    _serve(record, share, known.exported)
    share.place = Place.of_share(known.share.pool, share.name)  # Managing it again keeps the name.
    share.links, share.read_only = sorted(known.links), known.read_only
    if known.is_secondary:
        share.shown = "unknown" if share.exported else ""
    for each in known.snapshots:
        snapshot = record.add_snapshot(Snapshot(each.id, known.share, False), each.location)
        _serve(record, snapshot, each.exported)


def _serve(record: Record, entry: Entry, exported: Exported) -> None:
    entry.exported = exported.path is not None
    if exported.path:
        entry.name = _name_in(exported.path, entry.protocol)
    for rule, key in exported.access:
        record.set_rule(entry, rule, allowed=True, password=key)


def _name_in(export_path: str, protocol: str) -> str:
    """The server's addresses may have changed since the path was stored."""
    if protocol == "CIFS":
        return export_path.rpartition("\\")[2]
    return export_path.partition(":/")[2]
