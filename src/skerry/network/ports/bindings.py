"""Binding ports to devices, such as guests and share servers, for the services that own those."""

from collections.abc import Iterator
from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.inventory import Claim
from skerry.network import driver_values, ownership
from skerry.network.drivers.protocol import LINK, Plug
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.ports.records import (
    insert_port,
    join_default_group,
    new_mac,
    remove_port,
    require_unbound,
)
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS, SUBNETS, Port

BOUND_PORT = "bound port"


class Device(NamedTuple):
    id: str
    owner: str  # "compute:az1", "manila:share".
    project_id: str
    node: str | None = None  # If the device is a node, or a command that runs on one.


def make_port(
    service: NetworkService,
    tx: Transaction,
    device: Device,
    network_id: str,
    fixed_ips: list[FixedIp] | None = None,
) -> Port:
    """Give a device a port of its own, which `release` deletes. A guest's is in `default`."""
    service.backend.usable()
    if not SUBNETS.first(tx, network_id=network_id):
        raise Invalid(f"Network {network_id} has no subnet to take an address from.")
    is_guest = device.owner.startswith("compute:")
    port = Port(
        project_id=device.project_id,
        network_id=network_id,
        mac_address=new_mac(tx),
        device_id=device.id,
        device_owner=device.owner,
        port_security_enabled=is_guest and NETWORKS.get(tx, network_id).port_security_enabled,
        bound=True,
        transient=True,
        node=device.node,
        position=len(ports_of(tx, device.id)),
    )
    return join_default_group(tx, insert_port(service, tx, port, fixed_ips))


def bind_port(tx: Transaction, device: Device, port: Port) -> Port:
    """Bind an existing port to a device. `release` unbinds it again and keeps it."""
    require_unbound(port)
    held = {"device_id": device.id, "device_owner": device.owner, "node": device.node}
    return ownership.revise(
        tx, PORTS, port, **held, bound=True, position=len(ports_of(tx, device.id))
    )


def take_over_port(tx: Transaction, device: Device, port: Port) -> None:
    """Bind an existing port to a router or a share server, which will delete it in the end."""
    PORTS.update(
        tx,
        bind_port(tx, device, port),
        transient=True,
        admin_state_up=True,
        port_security_enabled=False,
        security_groups=[],
        allowed_address_pairs=[],
    )


def unbind_ports(tx: Transaction, device_id: str) -> None:
    """Unbind the ports of a device that goes on running, and keep them with their addresses."""
    for port in ports_of(tx, device_id):
        ownership.revise(tx, PORTS, port, bound=False, transient=False)


def hand_over_ports(tx: Transaction, device_id: str, successor_id: str) -> None:
    """Give a device's ports to one that takes its place. Unplug it first."""
    for port in ports_of(tx, device_id):
        ownership.revise(tx, PORTS, port, device_id=successor_id)


def addresses_on(tx: Transaction, network_id: str) -> list[str]:
    subnets = [subnet.id for subnet in SUBNETS.all(tx, network_id=network_id)]
    return [address.ip for address in ADDRESSES.all(tx, ADDRESSES.c.subnet_id.in_(subnets))]


def ports_of(tx: Transaction, device_id: str) -> list[Port]:
    return sorted(PORTS.all(tx, device_id=device_id, bound=True), key=lambda port: port.position)


def release(tx: Transaction, device_id: str) -> None:
    """Free a device's addresses. Unplug it first, or two hosts could answer on one."""
    for port in ports_of(tx, device_id):
        release_port(tx, port)


def release_port(tx: Transaction, port: Port) -> None:
    if port.transient:
        remove_port(tx, port)
    else:
        ownership.revise(tx, PORTS, port, device_id="", device_owner="", bound=False, node=None)


def plugs(tx: Transaction, device_id: str) -> list[Plug]:
    return driver_values.plugs(tx, ports_of(tx, device_id))


def plug(tx: Transaction, port: Port) -> Plug:
    """Describe a port as the driver takes it."""
    return driver_values.plugs(tx, [port])[0]


def unplug(service: NetworkService, device_id: str, node: str) -> None:
    with service.db.read() as tx:
        bound = ports_of(tx, device_id)
    for port in bound:
        service.driver_on(node).unplug(port.id, port.network_id)


def claims(tx: Transaction, device_id: str, *, plugged: bool | None) -> Iterator[Claim]:
    """Claim a device's ports for the audit. None means that it is in the middle of a change."""
    for port in ports_of(tx, device_id):
        yield port.id, None if plugged is None else {BOUND_PORT, *([LINK] if plugged else [])}
        if plugged is not False:
            yield port.network_id, None  # Its bridge and its DHCP server.
