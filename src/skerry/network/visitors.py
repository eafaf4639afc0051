"""A process of this machine as a host on a network, for as long as it lives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from skerry.core.database import Transaction
from skerry.host import daemons
from skerry.network import bindings, networks
from skerry.network.ports import FixedIp
from skerry.network.service import NetworkService
from skerry.network.tables import PORTS

_OWNER = "skerry:exec"


@contextmanager
def visit(service: NetworkService, reference: str, ip: str | None) -> Iterator[str]:
    """Yield a namespace that has a port on the network with this name or id."""
    device_id = _device_id(os.getpid())
    assert device_id
    with service.db.write() as tx:
        network = networks.find(tx, reference)
        device = bindings.Device(device_id, _OWNER, network.project_id)
        fixed_ips = [FixedIp(ip_address=ip)] if ip else None
        plug = bindings.plug(tx, bindings.make_port(service, tx, device, network.id, fixed_ips))
    try:
        yield service.backend.usable().plug_host(plug)
    finally:
        dismiss(service, device_id)


def present(tx: Transaction) -> dict[str, bool]:
    """Return the visitors that hold a port, each with whether its process still lives."""
    held = {port.device_id for port in PORTS.all(tx, device_owner=_OWNER, bound=True)}
    return {device: _device_id(int(device.partition("@")[0])) == device for device in held}


def dismiss(service: NetworkService, device_id: str) -> None:
    bindings.unplug(service, device_id)
    with service.db.write() as tx:
        bindings.release(tx, device_id)


def _device_id(pid: int) -> str | None:
    """Name a living process in a way that a later one with the same id does not share."""
    try:
        process = psutil.Process(pid)
        started = process.create_time() - psutil.boot_time()  # Setting the clock moves both.
    except psutil.NoSuchProcess:
        return None
    return f"{pid}@{started:.2f}" if daemons.is_alive(process) else None
