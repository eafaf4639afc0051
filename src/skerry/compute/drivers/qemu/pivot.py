"""Moving a running guest's disk to another file: a mirror, and then a switch to the copy.

The copy replaces the node below the disk's throttle, so the disk keeps its name and its limits.
"""

from contextlib import suppress

from skerry.compute.drivers.common.base import copy_name, disk_name
from skerry.compute.drivers.protocol import Disk
from skerry.compute.drivers.qemu import command_line, mirror
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError


def copy(monitor: Monitor, disk: Disk) -> bool:
    name, throttle = copy_name(disk), disk_name(disk.slot)
    if name not in mirror.jobs(monitor):
        if (in_use := _node_in_use(monitor, disk.slot)) == name:
            return True
        cancel(monitor, disk.slot)  # An interrupted call may have left the file open.
        _open(monitor, disk._replace(read_only=False), name)
        mirror.start(monitor, throttle, name, mirror.BLOCKING_WRITES | {"replaces": in_use})
    return mirror.is_ready(monitor, name)


def switch(monitor: Monitor, disk: Disk) -> bool:
    if (name := copy_name(disk)) in mirror.jobs(monitor):
        with suppress(DriverError):
            mirror.pivot(monitor, name)
        if _node_in_use(monitor, disk.slot) != name:
            return False
    cancel(monitor, disk.slot)
    return True


def cancel(monitor: Monitor, slot: int) -> None:
    """End the slot's mirror, and close each of its copies that the guest does not use."""
    for name in _copies(monitor, slot):
        mirror.dismiss(monitor, name)
        if name != _node_in_use(monitor, slot):
            monitor.close_node(name)


def _open(monitor: Monitor, disk: Disk, name: str) -> None:
    secret = f"{name}-key"
    try:
        if disk.key:
            passphrase = {"qom-type": "secret", "id": secret, "data": disk.key.passphrase}
            with suppress(DriverError):  # An interrupted call may have added it.
                monitor.execute("object-add", passphrase)
        with monitor.passing_file(disk.path, "r+b", direct=disk.direct) as filename:
            node = command_line.file_node(disk, filename, secret)
            monitor.execute("blockdev-add", node | {"node-name": name})
    finally:
        with suppress(DriverError):
            monitor.execute("object-del", {"id": secret})


def _copies(monitor: Monitor, slot: int) -> list[str]:
    return [name for name in monitor.block_nodes() if name.startswith(f"{disk_name(slot)}-")]


def _node_in_use(monitor: Monitor, slot: int) -> str | None:
    nodes = monitor.execute("query-blockstats", {"query-nodes": True})
    found = (node for node in nodes if node.get("node-name") == disk_name(slot))
    return next((node["parent"]["node-name"] for node in found), None)
