"""What `skerry check` compares: the ports and links that rows claim, and those that exist."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.host.machine import file_lock
from skerry.network import driver_values
from skerry.network.drivers.protocol import CONNECTOR
from skerry.network.local_ports.exec import exec_devices
from skerry.network.ports import bindings
from skerry.network.service import NetworkService
from skerry.network.tables import PORTS


def claims(service: NetworkService, tx: Transaction, *, running: bool) -> Iterator[Claim]:
    node = service.cluster.name
    yield from ((port.id, None) for port in PORTS.all(tx, PORTS.c.node != node))
    for device_id, alive in exec_devices(tx, node).items():
        if alive:
            yield from bindings.claims(tx, device_id, plugged=None)
    for port in PORTS.all(tx, PORTS.c.device_owner.in_(driver_values.OWN_DEVICES), bound=True):
        yield port.id, {bindings.BOUND_PORT}
    for _, connector in driver_values.connectors(service, tx) if running else ():
        yield connector.id, {CONNECTOR}
        yield from ((network_id, None) for network_id in connector.network_ids)


def inventory(service: NetworkService) -> Iterator[Item]:
    with file_lock(service.lock):  # Let a change that is being put in force finish.
        yield from list(service.backend.driver.inventory())
    with service.db.read() as tx:
        for port in PORTS.all(tx, bound=True):
            yield Item(port.id, bindings.BOUND_PORT)
