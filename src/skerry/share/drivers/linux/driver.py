"""The `linux` driver, which the entry point names."""

from collections.abc import Iterator

from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.share.drivers.linux import inventory
from skerry.share.drivers.linux.manage import LinuxManage
from skerry.share.drivers.linux.migration import LinuxMigration
from skerry.share.drivers.linux.records import LostRecord
from skerry.share.drivers.protocol import DATA


class LinuxDriver(LinuxManage, LinuxMigration):
    """A `ShareDriver` that is also `Adopting`, `BackingUp`, `CopyingRemotely` and so on.

    Its methods are in `servers.py`, `shares.py`, `snapshots.py`, `access.py`, `manage.py`,
    `backups.py` and `migration.py`.
    """

    def inventory(self) -> Iterator[Item]:
        for host in self._records.hosts():
            with self._records.lock(host):
                items = self._items_of(host)
            yield from items

    def _items_of(self, host: str) -> list[Item]:
        try:
            record = self._records.find(host)
        except LostRecord as error:
            return [Item(host, str(error), problem="unreachable")]
        if record is None:
            return []
        try:
            found = list(inventory.machine_items(self._with_machine(record)))
        except DriverError as error:  # Its shares are not reported as lost for that.
            found = [Item(entry.owner_id, DATA) for entry in record.entries]
            found.append(inventory.unreachable(record, error))
        if record.is_stopped:
            self._disconnect(host)
        return [*inventory.recorded_items(record), *found]
