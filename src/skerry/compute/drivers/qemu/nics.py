"""Hot-plugging network cards. QEMU has given up root, so it is handed each tap already open."""

import fcntl
import struct
from contextlib import suppress
from pathlib import Path
from typing import IO

from skerry.compute.drivers.common.host_support import VHOST_NET
from skerry.compute.drivers.devices import NIC_MODELS
from skerry.compute.drivers.protocol import Nic
from skerry.compute.drivers.qemu.command_line import netdev_name, nic_device
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.host import namespaces

_TUN = Path("/dev/net/tun")
_TUNSETIFF = 0x400454CA
_IFF_TAP, _IFF_NO_PI, _IFF_VNET_HDR = 0x0002, 0x1000, 0x4000
_CARD_TYPES = {f"child<{driver}>" for driver in NIC_MODELS.values()}


def plug(monitor: Monitor, nic: Nic, model: str, *, q35: bool, vhost: bool) -> None:
    if _find_card(monitor, nic.mac):
        return
    _close_tap(monitor, nic.slot)  # An interrupted call may have left it open.
    name = netdev_name(nic.slot)
    netdev: dict[str, object] = {"type": "tap", "id": name, "fd": name}
    with namespaces.call_in(nic.namespace, lambda: _open_tap(nic.tap)) as tap:
        monitor.execute("getfd", {"fdname": name}, tap)
    if vhost and model == "virtio":
        netdev |= {"vhost": True, "vhostfd": f"{name}-vhost"}
        with VHOST_NET.open("r+b", buffering=0) as device:
            monitor.execute("getfd", {"fdname": netdev["vhostfd"]}, device)
    monitor.execute("netdev_add", netdev)
    monitor.execute("device_add", nic_device(nic, model, q35=q35))


def unplug(monitor: Monitor, mac: str, slot: int) -> bool:
    if card := _find_card(monitor, mac):
        with suppress(DriverError):  # It refuses while an earlier request is pending.
            monitor.execute("device_del", {"id": card})
        return False
    _close_tap(monitor, slot)
    return True


def _open_tap(name: str) -> IO[bytes]:
    request = struct.pack("16sH22x", name.encode(), _IFF_TAP | _IFF_NO_PI | _IFF_VNET_HDR)
    tap = _TUN.open("r+b", buffering=0)
    try:
        fcntl.ioctl(tap, _TUNSETIFF, request)
    except OSError:
        tap.close()
        raise
    return tap


def _close_tap(monitor: Monitor, slot: int) -> None:
    with suppress(DriverError):
        monitor.execute("netdev_del", {"id": netdev_name(slot)})


def _find_card(monitor: Monitor, mac: str) -> str | None:
    """Return the path of a card. Cards have no id."""
    parent = "/machine/peripheral-anon"
    for child in monitor.execute("qom-list", {"path": parent}):
        if child["type"] in _CARD_TYPES:
            path = f"{parent}/{child['name']}"
            with suppress(DriverError):  # The guest has just released it.
                if monitor.execute("qom-get", {"path": path, "property": "mac"}) == mac:
                    return path
    return None
