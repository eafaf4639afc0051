"""`skerry net exec`: a port and a namespace for one process, for as long as it lives."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.host import daemons
from skerry.network.networks.records import find_network
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.ports.records import EXEC_OWNER
from skerry.network.service import NetworkService
from skerry.network.tables import PORTS

_numbers = itertools.count(1)  # One process may have several namespaces at once.


@contextmanager
def exec_namespace(
    service: NetworkService, reference: str, ip: str | None, port_id: str | None = None
) -> Iterator[str]:
    """Yield a namespace on the network with this name or id, through a new port or a given one."""
    node = service.cluster.name
    device_id = f"{_process_name(os.getpid())}/{next(_numbers)}/{node}"
    with service.db.write() as tx:
        network = find_network(tx, reference)
        device = bindings.Device(device_id, EXEC_OWNER, network.project_id, node)
        if port_id is None:
            fixed_ips = [FixedIp(ip_address=ip)] if ip else None
            port = bindings.make_port(service, tx, device, network.id, fixed_ips)
        elif found := PORTS.first(tx, id=port_id.lower(), network_id=network.id):
            port = bindings.bind_port(tx, device, found)
        else:
            raise NotFound(f"Network {network.id} has no port with the id '{port_id}'.")
        plug = bindings.plug(tx, port)
    try:
        yield service.backend.usable().plug_host(plug)
    finally:
        release_exec_device(service, device_id)


def exec_devices(tx: Transaction, node: str) -> dict[str, bool]:
    """Return the device ids of this node's commands, each with whether its process lives."""
    held = {
        port.device_id for port in PORTS.all(tx, device_owner=EXEC_OWNER, bound=True, node=node)
    }
    return {
        device: _process_name(int(device.partition("@")[0])) == device.partition("/")[0]
        for device in held
    }


def release_exec_device(service: NetworkService, device_id: str) -> None:
    bindings.unplug(service, device_id, service.cluster.name)
    with service.db.write() as tx:
        bindings.release(tx, device_id)


def _process_name(pid: int) -> str | None:
    """Name a living process in a way that a later one with the same id does not share."""
    try:
        process = psutil.Process(pid)
        started = process.create_time() - psutil.boot_time()  # Setting the clock moves both.
    except psutil.NoSuchProcess:
        return None
    return f"{pid}@{started:.2f}" if daemons.is_alive(process) else None
