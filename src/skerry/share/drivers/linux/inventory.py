"""What a machine holds, for `skerry check`: Skerry's exports, their drift, and the rest."""

from collections.abc import Iterator

from skerry.core.inventory import Item
from skerry.host.shell import printable
from skerry.share.drivers.backing_up import WORKING_COPY
from skerry.share.drivers.foreign import export_drift
from skerry.share.drivers.linux import directories, other_exports
from skerry.share.drivers.linux.changes import ManagedServer
from skerry.share.drivers.linux.records import Entry, MachineRecord
from skerry.share.drivers.protocol import DATA, RUNNING_SERVER, SERVER


def recorded_items(record: MachineRecord) -> Iterator[Item]:
    """Yield what is known without the machine."""
    if record.owner_id:
        yield Item(record.owner_id, SERVER)
        if not record.is_stopped:
            yield Item(record.owner_id, RUNNING_SERVER)
    for entry in record.entries:
        yield from (Item(entry.owner_id, rule.item) for rule in entry.rules)
        if entry.working_copy:
            yield Item(entry.owner_id, WORKING_COPY)


def machine_items(managed: ManagedServer) -> Iterator[Item]:
    machine, record = managed.server, managed.record
    for entry in record.entries:
        if directories.exists(machine, entry.directory):
            yield Item(entry.owner_id, DATA)
        for difference in _differences(managed, entry):
            text = f"the export {entry.name} of {machine.host}, where {difference}"
            yield Item(entry.owner_id, printable(text), problem="drifted")
    for protocol in sorted({entry.protocol for entry in record.entries}):
        if outage := machine.outage(protocol):
            yield unreachable(record, outage)
    for protocol, export in machine.exports():
        if not record.exporting(protocol, export.name):
            yield Item(machine.host, printable(f"{protocol} share {export.name}"), foreign=True)


def unreachable(record: MachineRecord, reason: object) -> Item:
    return Item(record.owner_id or record.host, str(reason), problem="unreachable")


def _differences(managed: ManagedServer, entry: Entry) -> Iterator[str]:
    if other_exports.is_replaced(managed.server, entry):
        yield f"{entry.directory} was replaced, or its disk is not mounted"
    if entry.name and entry.is_complete and entry.settings_before is None:
        yield from export_drift(entry.settings, managed.export_of(entry))
