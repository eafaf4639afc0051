"""Rebuilding a damaged ledger, from what the database says and what the back end holds."""

from collections.abc import Callable, Container, Mapping

from msgspec import structs

from skerry.core.errors import DriverError
from skerry.share.drivers.ledger.file import DamagedLedger
from skerry.share.drivers.ledger.records import Entry, ServerRecord, SubvolumePath, key_of
from skerry.share.drivers.ledger.store import Ledger
from skerry.share.drivers.protocol import Snapshot
from skerry.share.drivers.rebuild import ExpectedExport, ExpectedServer, ExpectedShare, ReadExpected

Reconcile = Callable[[dict[str, ServerRecord], Container[str]], None]
"""Corrects records by what is on the back end. It skips the keys of those that are intact."""


def rebuild_if_damaged(
    ledger: Ledger, read_expected: ReadExpected, reconcile: Reconcile
) -> str | None:
    """Rebuild the ledger if need be, and return what was wrong with it."""
    finding = None
    if _find_damage(ledger, read_expected):
        with ledger.hold_all():
            # Look again, since another process may have rebuilt it meanwhile.
            if finding := _find_damage(ledger, read_expected):
                _rebuild(ledger, read_expected, reconcile, finding)
    for seen in ledger.all():
        if not ledger.has_outline(seen):  # Format 1 had none.
            with ledger.locks.hold(seen.identifier):
                if record := ledger.find(seen.identifier):
                    ledger.keep_outline(record)
    return finding and f"{finding} It has been rebuilt."


def _rebuild(
    ledger: Ledger, read_expected: ReadExpected, reconcile: Reconcile, finding: str
) -> None:
    records, intact = ledger.outlines(), ledger.file.salvage()
    try:
        for each in read_expected():
            records[key_of(each.server.identifier)] = _record_of(each, records)
        reconcile(records, intact)
    except (DriverError, OSError) as error:
        raise DriverError(f"{finding} It cannot be rebuilt: {error}") from None
    ledger.file.replace(records | intact)


def _find_damage(ledger: Ledger, read_expected: ReadExpected) -> str | None:
    try:
        ledger.file.verify()
    except DamagedLedger as error:
        return error.finding
    # The file is looked for again after the database is read, because a new server reaches the
    # ledger before it reaches the database.
    is_lost = not ledger.file.exists and read_expected() and not ledger.file.exists
    return f"The ledger {ledger.file.path} is missing." if is_lost else None


def _record_of(expected: ExpectedServer, outlines: Mapping[str, ServerRecord]) -> ServerRecord:
    server = expected.server
    record = outlines.get(key_of(server.identifier)) or ServerRecord(
        identifier=server.identifier,
        owner_id=server.id,
        namespace=expected.namespace,
        interface=expected.interface,
        further_interfaces=list(expected.further_interfaces),
    )
    record = structs.replace(record, owner_id=server.id, entries=[], is_suspended=False)
    for each in expected.shares:
        _add_share(record, each)
    return record


def _add_share(record: ServerRecord, expected: ExpectedShare) -> None:
    share = record.add_share(expected.share._replace(mount_point_name=None))
    _restore_export(record, share, expected.exported)
    if path := record.named_shares.get(share.name):
        share.subvolume = SubvolumePath(expected.share.pool, path)
    elif share.name != expected.share.mount_point_name:
        # A share that was unmanaged and managed again has a new id, but still its old name.
        share.subvolume = SubvolumePath.of_share(expected.share.pool, share.name)
    share.links, share.read_only = sorted(expected.links), expected.read_only
    if expected.is_secondary:
        share.exported_checkpoint = "unknown" if share.exported else ""
    for each in expected.snapshots:
        snapshot = record.add_snapshot(Snapshot(each.id, expected.share, False), each.location)
        _restore_export(record, snapshot, each.exported)


def _restore_export(record: ServerRecord, entry: Entry, exported: ExpectedExport) -> None:
    entry.exported = exported.path is not None
    if exported.path:
        entry.name = _name_in(exported.path, entry.protocol)
    for rule, key in exported.access:
        record.set_rule(entry, rule, allowed=True, password=key)


def _name_in(export_path: str, protocol: str) -> str:
    """Return an export's name, whatever the address in its path, which may have changed since."""
    if protocol == "CIFS":
        return export_path.rpartition("\\")[2]
    return export_path.partition(":/")[2]
