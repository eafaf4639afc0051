"""Interfaces as JSON."""

from collections.abc import Sequence

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.tables import INTERFACES
from skerry.core.fields import Json
from skerry.network.tables import ADDRESSES, Port


def interface_views(call: ComputeCall, ports: Sequence[Port]) -> list[Json]:
    addresses = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in ports))
    tags = {each.id: each.tag for each in INTERFACES.all(call.tx, id=set(addresses))}
    return [
        {
            "port_id": port.id,
            "net_id": port.network_id,
            "mac_addr": port.mac_address,
            "port_state": "ACTIVE" if port.admin_state_up else "DOWN",
            "fixed_ips": [
                {"subnet_id": each.subnet_id, "ip_address": each.ip} for each in addresses[port.id]
            ],
            **call.versioned(since=mv.SHOW_DEVICE_TAGS, tag=tags.get(port.id)),
        }
        for port in ports
    ]
